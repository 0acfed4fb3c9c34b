ADVICE = "open it in eXtreme Gammon, and use File > Export to save it as a Jellyfish .mat file"
