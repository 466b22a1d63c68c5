"""The cache of read files, and the loading of files into it."""
