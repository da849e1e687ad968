from .pooling import mean_vectors as mean_vectors
