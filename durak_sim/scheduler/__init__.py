"""From jobs to tallies: what is to be played, and the threads, processes or Dask workers that play it."""
