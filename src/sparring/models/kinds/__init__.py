"""One module a kind of model, each naming its class as `ARCHITECTURE`."""
