import pytest

torch = pytest.importorskip("torch")

from gibbsvec.analysis.probes.trainer import Trainer, Variant, _spread  # noqa: E402

VARIANTS = [
    Variant((8,), 1e-2, 1e-3),
    Variant((8, 8), 1e-2, 0),
    Variant((8,), 1e-3, 0, seed=1),
    Variant((4,), 1e-2, 1e-4),
]


def plain_network(trainer, variant, problem, embedding):
    """The same starting point as torch's own modules."""
    modules = [] if embedding is None else [torch.nn.Embedding.from_pretrained(embedding, False)]
    for weight, bias in trainer.layers(variant, problem):
        linear = torch.nn.Linear(*weight.shape)
        linear.weight.data, linear.bias.data = weight.T.clone(), bias
        modules += [linear, torch.nn.ReLU()]
    return torch.nn.Sequential(*modules[:-1])


@pytest.mark.parametrize("kind", ["dense", "sparse", "ids"])
@pytest.mark.parametrize("classify", [False, True])
def test_equals_adam_over_the_rows_one_network_at_a_time(classify, kind):
    torch.manual_seed(0)
    embeds = kind == "ids"
    inputs = {"dense": torch.randn(12, 5), "sparse": torch.eye(12, 50), "ids": torch.arange(12)}[
        kind
    ]
    rows = torch.randint(12, (2, 200))
    labels = torch.randint(3, (2, 200))
    values = torch.eye(3)[labels] if classify else torch.randn(2, 200, 3)
    membership = torch.eye(12)[rows].mT
    counts = membership.sum(-1)
    trainer = Trainer(
        inputs, counts, membership @ values / counts[..., None], VARIANTS, classify=classify
    )

    expected = torch.zeros(2, len(VARIANTS), 12, 3)
    for place, variant in enumerate(VARIANTS):
        generator = torch.Generator().manual_seed(variant.seed)
        table = torch.randn(12, variant.hidden[0], generator=generator)
        for problem in range(2):
            network = plain_network(trainer, variant, problem, table.clone() if embeds else None)
            adam = torch.optim.Adam(
                network.parameters(), variant.learning_rate, weight_decay=variant.weight_decay
            )
            loss = torch.nn.CrossEntropyLoss() if classify else torch.nn.MSELoss()
            for _ in range(2 * trainer.epoch_steps):
                adam.zero_grad()
                loss(network(inputs[rows[problem]]), values[problem]).backward()
                adam.step()
            expected[problem, place] = network(inputs).detach()

    trainer.run_epoch()
    trainer.keep(VARIANTS[1:])
    trainer.run_epoch()
    torch.testing.assert_close(trainer.predict(inputs), expected[:, 1:], atol=1e-3, rtol=1e-3)


def test_a_pass_weighs_each_input_by_its_count():
    counts = torch.cat([torch.ones(600), torch.tensor([0.0, 50, 10_000])])[None]
    slots, weights = _spread(counts)
    shares = torch.zeros(603).index_add_(0, slots, weights[0, slots]) / len(slots)
    torch.testing.assert_close(shares, counts[0] / counts.sum())
    assert (slots == 602).sum() == 100
