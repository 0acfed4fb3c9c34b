"""One module a kind of model, with a subclass of `Architecture` whose `kind` is its name."""
