"""`playtest`: is a game fair and deep, and which variant is best?"""
