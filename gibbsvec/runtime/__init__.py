"""What every part needs: errors, progress, settings, threads and kernels."""
