"""The constants of each stage of the tuner, with their ranges. One that starts above 0 is searched on a log scale."""

Ranges = dict[str, dict[str, tuple[float, float]]]

SWITCH: dict[str, tuple[float, float]] = {"bias": (-4, 4), "jump": (1e-3, 0.5)}
SPEECH: Ranges = {
    "speech": SWITCH | {"contrast": (0, 8), "expectation": (0, 3)},
    # The score does not see a quarter second at each edge, so it would pad turns by that much.
    "turns": {"longest_pause": (0.2, 1.5), "padding": (0, 0.15)},
}
OVERLAP: Ranges = {"overlap": SWITCH}
CLUSTERS: Ranges = {
    "transitions": {"in_speech": (1e-4, 0.2), "after_pause": (0.05, 0.95), "half_pause": (0.05, 2)},
    "blocks": {"snr_power": (0, 1.5), "overlap_discount": (0, 0.95)},
    "plda": {
        "word_variance": (0.3, 8),
        "turn_variance": (0, 1),
        "cluster_variance": (0.01, 0.5),
        "brief_variance": (0, 3),
        "shared": (0.3, 0.95),
        "dimensions": (8, 150),
    },
    "search": {"segment": (0.8, 4), "centring": (0, 1), "reach": (15, 300), "variance_scale": (0.1, 3)},
    "scatter": {"precision": (0.5, 10), "dimensions": (3, 96)},
}
SPREAD: dict[str, tuple[float, float]] = {
    "word_variance": (0.3, 20),
    "cluster_variance": (0.01, 2),
    "brief_variance": (0, 4),
    "telephone": (0.2, 1.5),
    "clarity_power": (-2, 6),
    "restless_variance": (0, 3),
}
COUNTING: dict[str, tuple[float, float]] = {
    "embedding_dimensions": (1, 60),
    "cepstral_dimensions": (0.3, 40),
    "speaker_cost": (-10, 5),
    "length_cost": (-4, 2),
    "brief_cost": (0, 25),
    # No set has a clip of a second or two, in which a lower value splits one person.
    "least": (1.2, 3),
    "size_cost": (-5, 2),
    "in_speech": (-2, 1),
    "after_pause": (-1, 2),
    "temperature": (0.4, 5),
}
COUNT: Ranges = {"embedding_spread": SPREAD, "cepstral_spread": SPREAD, "count": COUNTING}
OPINION: Ranges = {
    "opinion": {"dimensions": (8, 120), "together": (0, 12), "centring": (0, 1)},
    "opinion_scatter": {"precision": (5, 100), "dimensions": (5, 192)},
    "opinion_spread": SPREAD,
    "opinion_count": COUNTING,
}
LIVE: Ranges = {
    "live": {
        "search_variance_scale": (0.1, 3),
        "block_weight": (1, 20),
        "change_weight": (0, 2),
        "novelty": (-6, 3),
        "split_cost": (0, 8),
        "variance_scale": (0.2, 3),
        "telephone": (0.2, 1.2),
        "speaker_cost": (-3, 5),
        "length_cost": (0, 3),
        "brief_cost": (0, 20),
        "least": (0.3, 3),
        "label_cost": (0, 5),
    }
}
