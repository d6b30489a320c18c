"""From jobs to tallies, on threads or on Dask."""
