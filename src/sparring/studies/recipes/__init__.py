"""One module or package a study, each with a `run(Request) -> Findings`."""
