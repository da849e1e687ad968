"""What every part needs to run: errors, progress, settings, kernels, executors, outputs."""
