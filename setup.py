from pathlib import Path

from setuptools import find_packages, setup

TRAIN = [
    "torch>=2.6",  # transformers opens pytorch_model.bin with no older one.
    "transformers>=5.0,<6",
    "spacy-transformers>=2.0.3,<3",
    "scikit-learn>=1.4",
    "matplotlib>=3.8",
    "build>=1.2",
    "pyproject-hooks>=1.2",
    "setuptools>=70.1",
]
LINGUISTIC = [*TRAIN, "benepar==0.2.0", "nltk>=3.9.1"]
RAY = ["ray[data]>=2.50"]
DEV = [
    *LINGUISTIC,
    *RAY,
    "hypothesis",
    "import-linter",
    "mypy",
    "playwright",
    "psutil",
    "pytest",
    "pytest-xdist",
    "ruff",
]

setup(
    name="spacy-causal",
    version="0.3.0",
    description="Find causal claims in news and financial text with spaCy",
    long_description=Path(__file__).with_name("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    python_requires=">=3.11",
    packages=find_packages(include=["spacy_causal*"]),
    include_package_data=True,
    install_requires=[
        "spacy>=3.8.7,<4",
        "thinc>=8.3.4",
        "srsly>=2.5.1",
        "typer>=0.15",
        "numpy>=2.0",
        "pydantic>=2",
        "jinja2>=3.1",
        "pyarrow>=17",
        "openpyxl>=3.1",
        "filelock>=3.13",
        "tqdm>=4.66",
        "onnxruntime>=1.22",
        "onnx>=1.18",
        "safetensors>=0.5",
        "tokenizers>=0.22,<1",  # 1.0 has another API, and transformers 5 cannot use it.
    ],
    extras_require={"train": TRAIN, "linguistic": LINGUISTIC, "ray": RAY, "dev": DEV},
    entry_points={
        "console_scripts": ["spacy-causal = spacy_causal.cli:main"],
        "spacy_factories": [
            "causal_fusion = spacy_causal.factories:make_causal_fusion",
            "causal_features = spacy_causal.factories:make_causal_features",
        ],
        "spacy_architectures": [
            "spacy-causal.FirstTokenClassifier.v1 = spacy_causal.training.textcat:build_classifier",
        ],
        "spacy_batchers": [
            "spacy-causal.batch_by_length.v1 = spacy_causal.training.batching:make_batcher",
        ],
    },
)
