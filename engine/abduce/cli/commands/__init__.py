"""Each module here has a `declare`, which adds its commands. Heavy imports go inside those."""

# As `abduce --help` lists them, each with its module.
GROUPS = {
    "what explains this?": {
        "explain": "queries",
        "probability": "queries",
        "importance": "diagnosis",
        "next-check": "diagnosis",
    },
    "which tactic is this, and what happens next?": {
        "recognize": "recognition",
        "scan": "scanning",
        "report": "scanning",
        "events": "events",
    },
    "what should I do?": {
        "evaluate": "queries",
        "solve": "policies",
        "simulate": "policies",
        "chat": "policies",
    },
    "writing a knowledge base": {
        "check": "authoring",
        "test": "authoring",
        "fmt": "authoring",
        "why-not": "why_not",
        "diagram": "diagrams",
        "show": "queries",
        "import": "importing",
        "compile": "diagnosis",
    },
    "learning from events": {"fit": "learning", "score": "learning", "sample": "recognition"},
    "editors and shells": {"lsp": "editor", "completion": "completion"},
}
HOMES = {name: module for group in GROUPS.values() for name, module in group.items()}
