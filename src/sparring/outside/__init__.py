"""What other people's code brings: engines and Python functions as players, and OpenSpiel."""
