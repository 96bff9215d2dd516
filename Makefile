# The corpus and its tools are not part of this repository. SHARED names the folder that holds them.
SHARED ?= ../shared
SEED ?= 0
VENV ?= target/venv
DELAYS ?= 2 30
NETWORKS ?= activity embedding
# The embedding model of --accurate. It is fetched unless this names a copy.
CAMPPLUS ?= target/campplus.onnx
TRAINING ?= target/training
LIVE_SETS ?= real talks field broadcast phone count

PACKAGING = target/packaging
PYTHON = $(VENV)/bin/python
WHOSPOKE = target/release/whospoke
JUDGE = target/release/examples/tune
SETS = target/sets$(filter-out 0,$(SEED))
RESULTS = target/results$(SEED)
TOOLED = PYTHONPATH=$(SHARED)/tools $(PYTHON) -B
SCORE = $(PYTHON) $(SHARED)/tools/score.py $(SETS)

.PHONY: build test lint dist web corpus eval eval-live eval-names eval-networks model judge occasions quantise tune
.PHONY: bench bench-corpus bench-growth bench-link bench-live bench-long bench-python bench-web ray-test slurm-test

build:
	cargo build --release

test:
	cargo test

lint:
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- -D warnings

# Zig links the wheel against glibc 2.17, whatever this machine has.
dist:
	python3 -m venv $(PACKAGING)
	$(PACKAGING)/bin/pip install --quiet 'maturin[zig]==1.17.1'
	rm -rf dist/*.whl dist/*.tar.gz
	. $(PACKAGING)/bin/activate && maturin build --release --zig --compatibility manylinux2014 --out dist
	$(PACKAGING)/bin/maturin sdist --out dist
	cargo rustc --release --locked --bin whospoke -- -C target-feature=+crt-static -C strip=symbols
	cp $(WHOSPOKE) dist/whospoke-linux-$$(uname -m)
	$(PACKAGING)/bin/pip install --quiet --force-reinstall dist/*.whl
	$(PACKAGING)/bin/whospoke diarize fixtures/conversation.wav >target/wheel.rttm
	dist/whospoke-linux-$$(uname -m) diarize fixtures/conversation.wav | cmp - target/wheel.rttm

web:
	web/build.sh

eval: corpus build $(CAMPPLUS) $(SETS)/.prepared
	@rm -rf $(RESULTS)
	@set -e; for flag in criterion=elbo criterion=bic overlap=fast overlap; do \
		echo "== diarize --$$flag"; \
		$(WHOSPOKE) diarize $(SETS) --$$flag --quiet -o $(RESULTS)/$$flag; \
		$(SCORE) $(RESULTS)/$$flag; \
	done
	@set -e; for flag in "" --accurate; do \
		echo "== diarize --embedding-model $$flag"; \
		$(WHOSPOKE) diarize $(SETS) --embedding-model $(CAMPPLUS) $$flag --quiet -o $(RESULTS)/opinion$$flag; \
		$(SCORE) $(RESULTS)/opinion$$flag; \
	done
	@echo "== without a collar, and brief replies"
	@$(PYTHON) scripts/benchmarks/score_details.py $(WHOSPOKE) $(SETS) $(RESULTS)/criterion=elbo $(RESULTS)/opinion--accurate
	@set -e; for flag in overlap=fast overlap; do \
		echo "== where two speak, by --$$flag"; \
		$(PYTHON) scripts/benchmarks/score_overlap.py $(SETS) $(RESULTS)/$$flag; \
	done
	@echo "== diarize --channel split"
	@$(WHOSPOKE) diarize $(SETS)/tracks --channel split --quiet -o $(RESULTS)/tracks
	@$(SCORE) $(RESULTS)/tracks tracks
	@echo "== confidence, and split --clean"
	@$(PYTHON) scripts/benchmarks/score_confidence.py $(WHOSPOKE) $(SETS)/real $(SETS)/talks
	@echo "== mute"
	@$(TOOLED) scripts/benchmarks/score_mute.py $(WHOSPOKE) $(SETS)/real $(SETS)/talks
	@set -e; for set in real talks; do \
		echo "== stability on $$set"; \
		$(TOOLED) $(SHARED)/tools/stability.py $(WHOSPOKE) $(SETS)/$$set; \
	done
	@set -e; for flags in "" "--criterion bic" "--raw bic" "--raw evidence"; do \
		echo "== changes $$flags"; \
		$(WHOSPOKE) changes $(SETS)/count $(SETS)/real $$flags --quiet -o $(RESULTS)/changes.json; \
		$(SCORE) $(RESULTS)/changes.json count real; \
	done

eval-live: corpus build $(SETS)/.prepared
	@set -e; for delay in $(DELAYS); do \
		echo "== listen --delay $$delay"; \
		for wav in $(foreach set,$(LIVE_SETS),$(SETS)/$(set)/*.wav); do \
			rttm=$(RESULTS)-live/$$delay/$${wav#$(SETS)/}; mkdir -p $$(dirname $$rttm); \
			$(WHOSPOKE) listen $$wav --delay $$delay --format rttm >$${rttm%.wav}.rttm; \
		done; \
		$(SCORE) $(RESULTS)-live/$$delay $(LIVE_SETS); \
	done

eval-names: corpus build $(CAMPPLUS) $(SETS)/.prepared
	@$(PYTHON) scripts/benchmarks/score_names.py $(WHOSPOKE) $(SHARED) $(SETS)
	@$(PYTHON) scripts/benchmarks/score_names.py $(WHOSPOKE) $(SHARED) $(SETS) --embedding-model $(CAMPPLUS)

eval-networks: corpus build judge $(CAMPPLUS) $(SETS)/.prepared
	@$(TOOLED) scripts/training/evaluate.py $(WHOSPOKE) $(SHARED)/corpus $(SETS)
	@set -e; for flag in "" --embedding-model=$(CAMPPLUS); do \
		$(TOOLED) scripts/training/strangers.py $(JUDGE) $(WHOSPOKE) $(SHARED)/corpus $$flag; \
	done
	@$(PYTHON) scripts/checks/embeddings.py $(JUDGE) $(CAMPPLUS)

# All the weights and constants, from the corpus alone. `make model NETWORKS=embedding` keeps the activity network.
model: corpus $(VENV)/.installed
	$(PYTHON) -m pip install --quiet torch
	set -e; for network in $(NETWORKS); do \
		$(PYTHON) -B scripts/training/train.py $$network $(SHARED)/corpus $(TRAINING); \
		$(PYTHON) -B scripts/training/export.py $$network $(TRAINING); \
	done
	$(MAKE) quantise occasions tune

quantise: corpus $(VENV)/.installed
	$(PYTHON) -B scripts/training/quantise.py $(SHARED)/corpus $(TRAINING)
	$(PYTHON) -B scripts/training/reference.py

judge:
	cargo build --release --features tune --example tune

occasions: corpus judge $(CAMPPLUS)
	$(TOOLED) scripts/training/occasions.py $(JUDGE) $(SHARED)/corpus $(TRAINING)/occasions
	$(TOOLED) scripts/training/occasions.py $(JUDGE) $(SHARED)/corpus $(TRAINING)/occasions --model $(CAMPPLUS)

# Seed 0, on which the figures are given, is never tuned on.
TUNE = $(TOOLED) scripts/training/tune.py $(JUDGE) target/tune
SEEDS = --left-out target/sets --seeds target/sets1 target/sets2
FIELDS = target/field5 target/field6 target/field7 target/field8
tune: corpus judge $(CAMPPLUS) target/sets1/.prepared target/sets2/.prepared target/sets/.prepared $(FIELDS:=/.prepared)
	$(TUNE) count:20 speech:4 clusters:16 count:40 overlap:4 $(SEEDS)
	$(TUNE) count:35 unheard report --spread 0.03 $(SEEDS)
	$(TUNE) opinion:60 unheard report --spread 0.06 --model $(CAMPPLUS) $(SEEDS) $(FIELDS)
	$(TUNE) live:12 --voices $(SHARED)/corpus/voices/dev $(SEEDS)

$(CAMPPLUS): | build
	cp "$$($(WHOSPOKE) fetch embedding)" $@

bench: corpus build $(CAMPPLUS) $(SETS)/.prepared
	@$(PYTHON) scripts/benchmarks/speed.py $(WHOSPOKE) $(SETS)/hour/hour.wav $(SHARED)/tools/baseline.py $(CAMPPLUS)

bench-long: corpus build $(SETS)/.prepared
	@$(TOOLED) scripts/benchmarks/long.py $(WHOSPOKE) $(SETS)/hour/hour.wav $(SHARED)/corpus

bench-growth: corpus build $(SETS)/.prepared
	@$(PYTHON) -B scripts/benchmarks/growth.py $(WHOSPOKE) $(SETS)/hour/hour.wav

bench-live: corpus build $(SETS)/.prepared
	@$(PYTHON) -B scripts/benchmarks/live.py $(WHOSPOKE) $(SETS)/hour/hour.wav

bench-python: corpus dist $(SETS)/.prepared
	@$(PACKAGING)/bin/python scripts/benchmarks/package.py $(WHOSPOKE) $(SETS)/hour/hour.wav

bench-web: corpus build web $(SETS)/.prepared
	$(PYTHON) -m pip install --quiet playwright
	@$(PYTHON) scripts/benchmarks/browser.py $(WHOSPOKE) $(SETS)/hour/hour.wav $(SETS)/real

ray-test: dist
	$(PACKAGING)/bin/pip install --quiet 'ray[data]'
	$(PACKAGING)/bin/python scripts/checks/ray_cluster.py $(WHOSPOKE)

bench-link:
	@cargo run --quiet --release --no-default-features --example bench_link

bench-corpus: build
	@python3 scripts/benchmarks/many_files.py $(WHOSPOKE)

slurm-test: build
	@scripts/checks/slurm.sh $(WHOSPOKE)

corpus:
	@test -d $(SHARED)/corpus -a -d $(SHARED)/tools || { \
		echo "This needs the evaluation corpus: a folder with corpus/ and tools/, which $(SHARED) is not." >&2; \
		echo "Name it with SHARED=DIR. docs/evaluation.md says what it holds." >&2; exit 1; }

$(VENV)/.installed: scripts/requirements.txt
	python3 -m venv $(VENV)
	$(PYTHON) -m pip install --quiet -r $<
	@touch $@

target/%/.prepared: | corpus $(VENV)/.installed
	@command -v ffmpeg >/dev/null || { echo "Preparing the sets needs ffmpeg on the PATH." >&2; exit 1; }
	$(PYTHON) $(SHARED)/tools/prepare.py $(@D) --seed $(or $(subst field,,$(subst sets,,$*)),0) $(if $(findstring field,$*),--sets field)
	@touch $@
