"""The text form of each method: a function that draws its answer on a sheet."""
