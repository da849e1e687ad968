from gibbsvec.vectors.pooling import mean_vectors as mean_vectors
