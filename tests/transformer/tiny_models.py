"""Tiny models with random weights, saved as real checkpoints are."""

import torch
import transformers as tf
from tokenizers import Tokenizer, models, pre_tokenizers, processors

WORDS = "<unk> <s> </s> user : bot dark light pale blue green pink the one not a".split()  # noqa: SIM905
WIDTH, DEPTH, MAX_TOKENS = 16, 2, 40
TEXT_TEMPLATE = "<s> user : {{ messages[0].content }} </s> bot :"
PARTS_TEMPLATE = "<s> user : {% for p in messages[0].content %}{{ p.text }}{% endfor %} </s> bot :"

_SIZES = {"hidden_size": WIDTH, "intermediate_size": 32, "num_attention_heads": 2}
_TEXT = _SIZES | {
    "vocab_size": len(WORDS) + 4,
    "num_hidden_layers": DEPTH,
    "num_key_value_heads": 1,
    "max_position_embeddings": MAX_TOKENS,
    "initializer_range": 0.3,  # so that a wrong mask or position shows
    "pad_token_id": None,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
_WINDOWED = _TEXT | {
    "head_dim": 8,
    "sliding_window": 6,
    "layer_types": ["sliding_attention", "full_attention"],
}
_VISION = _SIZES | {"hidden_size": 8, "num_hidden_layers": 1, "image_size": 8, "patch_size": 4}
_MROPE = {
    "rope_parameters": {"rope_type": "default", "mrope_section": [2, 1, 1], "rope_theta": 1e4}
}
_T5 = {"vocab_size": len(WORDS), "d_model": WIDTH, "d_kv": 8, "d_ff": 32, "num_layers": DEPTH}
_QWEN_VISION = {"depth": 1, "hidden_size": 8, "num_heads": 2, "out_hidden_size": WIDTH}


def _plain(kind, **changes):
    return lambda: tf.AutoModelForCausalLM.from_config(
        tf.AutoConfig.for_model(kind, **_TEXT | changes)
    )


ARCHITECTURES = {
    "qwen2.5": _plain("qwen2"),
    "llama3": _plain("llama"),
    "gemma2": _plain("gemma2", **_WINDOWED, attn_logit_softcapping=0.05),
    "qwen2.5-vl": lambda: tf.Qwen2_5_VLForConditionalGeneration(
        tf.Qwen2_5_VLConfig(text_config=_TEXT | _MROPE, vision_config=_QWEN_VISION)
    ),
    "llava1.5": lambda: tf.LlavaForConditionalGeneration(
        tf.LlavaConfig(
            text_config=tf.LlamaConfig(**_TEXT), vision_config=tf.CLIPVisionConfig(**_VISION)
        )
    ),
    "gemma3": lambda: tf.Gemma3ForConditionalGeneration(
        tf.Gemma3Config(text_config=_WINDOWED, vision_config=_VISION, mm_tokens_per_image=4)
    ),
    "gemma": _plain("gemma", head_dim=8),
    "gpt2": _plain("gpt2"),
    "gpt-neox": _plain("gpt_neox"),
    "mistral": _plain("mistral", sliding_window=6),
    "qwen3": _plain("qwen3", head_dim=8),
    "bloom": _plain("bloom"),  # causal, but its positions come from its own mask
    "bert": lambda: tf.BertForMaskedLM(tf.BertConfig(**_TEXT)),
    "t5": lambda: tf.T5ForConditionalGeneration(tf.T5Config(**_T5)),
}


def _base(kind, **changes):
    return lambda: tf.AutoModel.from_config(
        tf.AutoConfig.for_model(kind, **_TEXT | {"pad_token_id": 0} | changes)
    )


UNUSUAL = {
    "bigbird": _base("big_bird", block_size=2, num_random_blocks=1),
    "convbert": _base("convbert", embedding_size=WIDTH),
    "fnet": _base("fnet"),
    "nystromformer": _base("nystromformer"),
    "longformer": _base("longformer", attention_window=4, max_position_embeddings=48),
    "opt-350m": _base("opt", ffn_dim=32, word_embed_proj_dim=8, do_layer_norm_before=False),
    "gemma3n": _base(
        "gemma3n_text",
        **_WINDOWED,
        vocab_size_per_layer_input=len(WORDS),
        hidden_size_per_layer_input=4,
        num_kv_shared_layers=0,
        laurel_rank=2,
        activation_sparsity_pattern=[0.0] * DEPTH,
    ),
    "t5-encoder": lambda: tf.T5EncoderModel(tf.T5Config(**_T5)),
    "longt5-encoder": lambda: tf.LongT5EncoderModel(tf.LongT5Config(**_T5, local_radius=3)),
    "funnel": lambda: tf.FunnelModel(
        tf.FunnelConfig(vocab_size=len(WORDS), block_sizes=[1, 1], d_model=WIDTH, d_inner=32)
    ),
    "deberta": _base("deberta-v2"),
    "mbart": lambda: tf.MBartModel(
        tf.MBartConfig(vocab_size=len(WORDS), d_model=WIDTH, encoder_layers=1, decoder_layers=1)
    ),
}


def make_model(architecture):
    torch.manual_seed(0)
    return (ARCHITECTURES | UNUSUAL)[architecture]().eval()


def save_model(model, folder, *, adds="<s> $A", **tokenizer_options):
    """`adds` is what the tokenizer writes around a text."""
    words = Tokenizer(models.WordLevel({word: i for i, word in enumerate(WORDS)}, "<unk>"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    words.post_processor = processors.TemplateProcessing(
        adds, special_tokens=[("<s>", 1), ("</s>", 2)]
    )
    tokenizer = tf.PreTrainedTokenizerFast(
        tokenizer_object=words, bos_token="<s>", eos_token="</s>", **tokenizer_options
    )
    tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)
    return str(folder)


@torch.no_grad()
def states_alone(model, ids):
    """(layer, token, width) for one sequence, through the whole model as its users call it."""
    if model.config.is_encoder_decoder:
        model = model.get_encoder()
    if getattr(model.config, "attn_logit_softcapping", None):
        model.set_attn_implementation("eager")
    layers = model(input_ids=torch.tensor([ids]), output_hidden_states=True).hidden_states
    return torch.stack(layers)[:, 0].float().numpy()
