"""A module for each kind of model, with an `Architecture` whose `kind` is the module's name."""
