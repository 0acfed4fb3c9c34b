"""One module a training method, each naming its class as `LEARNER`."""
