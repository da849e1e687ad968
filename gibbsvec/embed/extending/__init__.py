"""New text added to existing vectors. `method.py` has the method on one page.

Three calls take the place of training's own:

    base, options = open_base(vectors, options)   # base.py; before the options become settings
    weighed = weigh_with_base(corpus, base, ensemble, min_count, executor)   # words.py; for `weigh`
    extension = extend(weighed, base, settings, executor, will_reweight=True)   # for `fit`

Count any reweighting of `weighed` with `extension.species`, and `extension.placement.project` maps
its cells into the base's space, as `Basis.project` does without a base. The rows of those cells are
those of `weighed.vocabulary`, not of `extension.embedding`.
"""
