from gibbsvec.vectors.texts.means import mean_vectors as mean_vectors
