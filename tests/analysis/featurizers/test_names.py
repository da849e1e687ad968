from gibbsvec.analysis.featurizers.names import short_names
from gibbsvec.analysis.featurizers.static import Tfidf, WordVectors


def test_names_keep_only_what_tells_families_apart():
    specs = ["hf:org/model", "/runs/a/vectors.bin", "/runs/b/vectors.bin", "saved/wiki/", "./tfidf"]
    families = {spec: WordVectors(spec, spec) for spec in specs}
    families |= {"tfidf": Tfidf(), "w/o letters": WordVectors("model", "model")}
    assert list(short_names(families).values()) == [
        *("model", "a/vectors.bin", "b/vectors.bin", "wiki", "./tfidf", "tfidf", "w/o letters")
    ]
