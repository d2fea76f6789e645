"""Imported before numpy, to set a benchmark's process up as the `sepset` command does."""

from core.runtime.process import limit_blas_threads, reuse_freed_memory

limit_blas_threads()
reuse_freed_memory()
