"""Files that hold an application's strings in one language, each under a key."""
