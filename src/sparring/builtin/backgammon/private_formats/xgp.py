ADVICE = "open it in eXtreme Gammon, and copy its XGID, which `moves` and --openings read"
