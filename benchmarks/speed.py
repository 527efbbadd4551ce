"""The bundled model against other ways to run the job, in one run on the same cores.

Ours does everything: tokens, sentences, verdicts and spans. The others are handed sentences, a
random sample of the same ones, and only encode or classify them.
"""

import random
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
import spacy
import torch
import transformers
import typer
from common import pipeline, rate, read_claims
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic

from spacy_causal.corpora.unlabelled import read_texts
from spacy_causal.manifest import BUNDLED, Head
from spacy_causal.members.engine import Engine, Request
from spacy_causal.members.folder import read_folder
from spacy_causal.members.protocol import Hardware, squeezed
from spacy_causal.members.sharing import usable_cores

ENCODER = "roberta-base"
Route = Callable[[list[str]], int]


def main(articles: Path, sample: int = 250) -> None:
    """`sample` is the number of sentences that the slowest route gets."""
    torch.set_num_threads(usable_cores())
    transformers.logging.set_verbosity_error()
    texts = list(read_texts([articles]))
    nlp = pipeline()
    docs = []
    ours = rate(lambda: read_claims(docs.append(doc) or doc for doc in nlp.pipe(texts)))
    sentences = [squeezed(span) for doc in docs for span in doc.sents]
    claims = sum(len(doc._.causal.sentences) for doc in docs)
    print(f"{len(sentences)} sentences, {claims} causal, on {usable_cores()} cores", flush=True)
    print(f"nlp.pipe with spans: {ours:.1f} sentences/s", flush=True)
    random.Random(0).shuffle(sentences)

    def compare(name: str, route: Route, size: int) -> float:
        route(sentences[-4:])
        speed = rate(lambda: route(sentences[:size]))
        print(f"{name}: {speed:.1f} sentences/s; ours is {ours / speed:.2f} times that", flush=True)
        return speed

    compare("Two encoders on stock spacy-transformers", stock_spacy(), sample)
    compare("One encoder in a Hugging Face pipeline", hugging_face(), sample // 2)
    compare("One encoder on ONNX Runtime int8, sorted batches", expert_onnx(), 3 * sample)
    engine, operations = bare_engine(sentences[: 12 * sample] + sentences[-4:])
    speed = compare("Our engine at full depth, on ready-made pieces", engine, 12 * sample)
    print(f"Its matrix products run at {speed * operations / int8_peak():.0%} of the int8 peak")


def stock_spacy() -> Route:
    nlp = spacy.blank("en")
    for name in ("first", "second"):
        nlp.add_pipe("transformer", name, config={"model": {"name": ENCODER}})
    nlp.initialize()
    return lambda batch: sum(1 for _ in nlp.pipe(batch))


def hugging_face() -> Route:
    classify = transformers.pipeline("text-classification", ENCODER, device="cpu")
    return lambda batch: len(classify(batch, truncation=True))


def expert_onnx() -> Route:
    tokenizer = transformers.AutoTokenizer.from_pretrained(ENCODER)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(ENCODER).eval()
    names = ["input_ids", "attention_mask"]
    example = tokenizer(["One.", "And another one."], padding=True, return_tensors="pt")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = usable_cores()
    with tempfile.TemporaryDirectory() as folder:
        full, small = Path(folder, "full.onnx"), Path(folder, "int8.onnx")
        axes = {name: {0: "batch", 1: "piece"} for name in names}
        inputs = tuple(example[name] for name in names)
        torch.onnx.export(model, inputs, full, input_names=names, dynamic_axes=axes, dynamo=False)
        quantize_dynamic(full, small, reduce_range=True)
        session = onnxruntime.InferenceSession(small, options)

    def run(batch: list[str]) -> int:
        pieces = sorted(tokenizer(batch, truncation=True)["input_ids"], key=len)
        for start in range(0, len(pieces), 8):
            padded = tokenizer.pad({"input_ids": pieces[start : start + 8]}, return_tensors="np")
            session.run(None, dict(padded))
        return len(batch)

    return run


def bare_engine(sentences: list[str]) -> tuple[Route, float]:
    """The route, and the integer operations that a sentence takes on average."""
    _, encoder, arrays, tokenizer = read_folder(BUNDLED)
    engine = Engine(encoder, arrays, "news", Head(), Hardware())
    pieces = {text: tokenizer.encode(text).ids[: Head().window] for text in sentences}
    weights = sum(a.size for name, a in arrays.items() if ".encoder." in name and a.ndim == 2)

    def run(batch: list[str]) -> int:
        return sum(1 for _ in engine.read(Request(pieces[text]) for text in batch))

    return run, 2 * weights * float(np.mean([len(pieces[text]) for text in sentences]))


def int8_peak(size: int = 1536) -> float:
    """Operations a second of one large integer product on one core, times the cores."""
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["a", "b"], ["c"])],
        "peak",
        [helper.make_tensor_value_info("a", TensorProto.UINT8, [size, size])],
        [helper.make_tensor_value_info("c", TensorProto.INT32, [size, size])],
        [numpy_helper.from_array(np.ones((size, size), np.int8), "b")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    feed = {"a": np.ones((size, size), np.uint8)}
    best = max(rate(lambda: len(session.run(None, feed))) for _ in range(10))
    return 2 * size**3 * best * usable_cores()


if __name__ == "__main__":
    typer.run(main)
