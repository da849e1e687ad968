"""Time extraction and the probe sweep on colours, each against the plain way to do it.

    python benchmarks/comparison.py [--device cuda] [--threads N]

The plain loops take hours on a CPU, so a random sample of each is timed and scaled up. On CUDA it
also checks results against the CPU's, and times a Llama-3-8B of random weights (40 GB of disk).
"""

import argparse
import copy
import os
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import torch
import transformers

from gibbsvec.analysis import Inputs, TransformerFeaturizer, TransformerSettings, View, load_task
from gibbsvec.analysis.ceilings.lookup import is_hit
from gibbsvec.analysis.comparison.splits import split_task
from gibbsvec.analysis.probes.networks import MAX_EPOCHS, PAPER_VARIANTS, PATIENCE
from gibbsvec.analysis.probes.settings import ProbeSettings
from gibbsvec.analysis.probes.sweep import best_fit, sweep
from gibbsvec.analysis.probes.trainer import BATCH_SIZE
from gibbsvec.analysis.tasks.settings import SplitSettings

PLAIN_BATCH = 32
ROUNDING = {torch.float32: 1e-3, torch.bfloat16: 0.1}  # of a state's length
ACCURACY_GAP = 0.005
LLAMA_3_8B = {
    "hidden_size": 4096,
    "intermediate_size": 14336,
    "num_hidden_layers": 32,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "vocab_size": 128256,
    "max_position_embeddings": 8192,
    "rope_parameters": {"rope_type": "default", "rope_theta": 500000.0},
}


@contextmanager
def timed(device):
    """Wall seconds; or CPU seconds on one CPU thread, which a busy machine changes less."""
    alone = device.type == "cpu" and torch.get_num_threads() == 1
    clock = time.process_time if alone else time.perf_counter
    timer, start = SimpleNamespace(), clock()
    yield timer
    if device.type == "cuda":
        torch.cuda.synchronize()
    timer.seconds = clock() - start


def featurize(model, inputs, device, dtype=torch.float32):
    settings = TransformerSettings(precision=str(dtype).removeprefix("torch."))
    return TransformerFeaturizer(model, settings, str(device)).featurize(inputs).views


def relative_gap(found, expected):
    return float(
        (np.linalg.norm(found - expected, axis=-1) / np.linalg.norm(expected, axis=-1)).max()
    )


@torch.inference_mode()
def plain_pass(model, batch):
    """Last-token and mean states of every layer, as (layer, text, width)."""
    batch = batch.to(model.device)
    states = torch.stack(model(**batch, output_hidden_states=True).hidden_states).float()
    mask = batch.attention_mask
    last = states[:, torch.arange(len(mask)), mask.sum(1) - 1]
    mean = (states * mask[..., None]).sum(2) / mask.sum(1)[:, None]
    return {"last": last.cpu().numpy(), "mean": mean.cpu().numpy()}


def time_extraction(name, task, device, dtype, sampled):
    """Neither side is charged for loading the model. Ours is charged for writing its cache."""
    featurize(name, Inputs(["warm"]), device, dtype)
    with timed(device) as loading:
        featurize(name, Inputs(["load"]), device, dtype)
    with timed(device) as whole:
        views = featurize(name, task.inputs, device, dtype)
    ours = whole.seconds - loading.seconds

    tokenizer = transformers.AutoTokenizer.from_pretrained(name, padding_side="right")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=dtype).to(device)
    codes = task.sample.utterances
    groups = np.split(codes, range(PLAIN_BATCH, len(codes), PLAIN_BATCH))
    batches = [
        tokenizer([task.inputs.texts[code] for code in group], padding=True, return_tensors="pt")
        for group in groups
    ]
    plain_pass(model, batches[0])
    seconds = tokens = gap = 0
    for place in np.random.default_rng(0).permutation(len(batches))[:sampled]:
        with timed(device) as one:
            pooled = plain_pass(model, batches[place])
        seconds, tokens = seconds + one.seconds, tokens + batches[place].input_ids.numel()
        for view, states in views.items():
            gap = max(gap, relative_gap(states[groups[place]], pooled[view.pooling][view.layer]))
    plain = seconds / tokens * sum(batch.input_ids.numel() for batch in batches)
    print(
        f"extraction, {Path(name).name}: {ours:.1f} s; plain loop {plain:.0f} s (from "
        f"{min(sampled, len(batches))} of {len(batches)} batches); "
        f"{plain / ours:.1f} times faster; states differ by {gap:.1e}",
        flush=True,
    )
    assert gap < ROUNDING[dtype], "the states differ by more than rounding"
    return views


def plain_probe(features, problem, variant, device):
    """One network on the rows with torch's own Adam. Returns validation and test accuracy."""
    parts = [part.sample for part in (problem.train, problem.validation, problem.test)]
    inputs = [torch.tensor(features[p.utterances.repeat(p.counts)], device=device) for p in parts]
    targets = [part.targets.repeat(part.counts, axis=0) for part in parts]
    mean, spread = inputs[0].mean(0), inputs[0].std(0)
    inputs = [(own - mean) / spread for own in inputs]
    origin, unit = targets[0].mean(0), np.sqrt(targets[0].var(0).mean())
    wanted = torch.tensor((targets[0] - origin) / unit, dtype=torch.float32, device=device)

    torch.manual_seed(variant.seed)
    widths, layers = [features.shape[1], *variant.hidden], []
    for rows, columns in zip(widths, [*variant.hidden, wanted.shape[1]], strict=True):
        layers += [torch.nn.Linear(rows, columns), torch.nn.ReLU()]
    network = torch.nn.Sequential(*layers[:-1]).to(device)
    adam = torch.optim.Adam(
        network.parameters(), variant.learning_rate, weight_decay=variant.weight_decay
    )

    @torch.no_grad()
    def accuracy(network, part):
        answers = network(inputs[part]).cpu().numpy() * unit + origin
        return is_hit(answers, targets[part], problem.epsilon).mean()

    best, best_epoch, kept = -1, 0, None
    for epoch in range(MAX_EPOCHS):
        for batch in torch.randperm(len(wanted), device=device).split(BATCH_SIZE):
            adam.zero_grad()
            torch.nn.functional.mse_loss(network(inputs[0][batch]), wanted[batch]).backward()
            adam.step()
        if (score := accuracy(network, 1)) > best:
            best, best_epoch, kept = score, epoch, copy.deepcopy(network)
        elif epoch - best_epoch >= PATIENCE:
            break
    return best, accuracy(kept, 2)


def swept(views, problem, settings, device):
    """The chosen probe and its test accuracy."""
    chosen = best_fit(sweep(views, problem, settings, device).candidates, problem)
    test = problem.test
    answers = chosen.probe.outputs(views[chosen.view][test.inputs])
    return chosen, test.value(answers, problem.epsilon)


def time_sweep(views, problem, device):
    """The sample is each variant on a random view, and the chosen probe on its own view."""
    settings = ProbeSettings(seeds=1)
    with timed(device) as ours:
        chosen, accuracy = swept(views, problem, settings, device)
    places = np.random.default_rng(0).choice(len(views), len(PAPER_VARIANTS))
    with timed(device) as sample:
        scores = [
            plain_probe(views[list(views)[place]], problem, variant, device)
            for place, variant in zip(places, PAPER_VARIANTS, strict=True)
        ]
    plain = sample.seconds * len(views)
    variant = PAPER_VARIANTS[0] if chosen.variant == "ridge" else chosen.variant
    scores.append(plain_probe(views[chosen.view], problem, variant, device))
    plain_accuracy = max(scores)[1]
    print(
        f"probe sweep: {ours.seconds:.1f} s; one by one {plain:.0f} s (from 1 in {len(views)} "
        f"probes); {plain / ours.seconds:.0f} times faster; "
        f"test accuracy {accuracy:.4f} against {plain_accuracy:.4f}",
        flush=True,
    )
    assert accuracy > plain_accuracy - ACCURACY_GAP, "the sweep is less accurate"


def check_against_cpu(name, task, views, problem, device):
    cpu, rows = torch.device("cpu"), np.arange(0, len(task.inputs), 100)
    on_cpu = featurize(name, Inputs([task.inputs.texts[row] for row in rows]), cpu)
    gap = max(relative_gap(views[view][rows], states[:]) for view, states in on_cpu.items())
    one_view = {View(): views[max(views)]}
    accuracies = [swept(one_view, problem, ProbeSettings(seeds=1), own)[1] for own in (device, cpu)]
    print(f"{device} against the CPU: states differ by {gap:.1e}; accuracies {accuracies}")
    assert gap < ROUNDING[torch.float32] and np.ptp(accuracies) < ACCURACY_GAP


def save_random_llama(folder, tokenizer, device):
    """Llama 3's own tokenizer is gated, and speed does not depend on which ids it gets."""
    with device:
        model = transformers.AutoModelForCausalLM.from_config(
            transformers.LlamaConfig(**LLAMA_3_8B), dtype=torch.bfloat16
        )
    model.save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(tokenizer).save_pretrained(folder)
    return str(folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M")
    parser.add_argument("--device", type=torch.device, default="cpu")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--batches", type=int, default=30, help="of the plain loop to time")
    arguments = parser.parse_args()
    name, device = arguments.model, arguments.device
    torch.set_num_threads(arguments.threads)
    transformers.logging.disable_progress_bar()
    task = load_task("colors")
    splits = split_task(task, SplitSettings(test_on="known"), seed=0, confidence=0.95)
    (problem,) = splits.headline.problems
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ["GIBBSVEC_CACHE"] = scratch
        views = time_extraction(name, task, device, torch.float32, arguments.batches)
        time_sweep(views, problem, device)
        if device.type == "cuda":
            check_against_cpu(name, task, views, problem, device)
            llama = save_random_llama(Path(scratch, "Llama-3-8B-random"), name, device)
            time_extraction(llama, task, device, torch.bfloat16, arguments.batches)


if __name__ == "__main__":
    main()
