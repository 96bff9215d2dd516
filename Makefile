# The corpus and its tools are not part of this repository. SHARED names the folder that holds them.
SHARED ?= ../shared
SEED ?= 0
VENV ?= target/venv
DELAYS ?= 1 2 5 30
LIVE_SETS ?= real talks field broadcast phone count

PACKAGING = target/packaging
PYTHON = $(VENV)/bin/python
WHOSPOKE = target/release/whospoke
SETS = target/sets$(filter-out 0,$(SEED))
RESULTS = target/results$(SEED)
TOOLED = PYTHONPATH=$(SHARED)/tools $(PYTHON) -B
SCORE = $(PYTHON) $(SHARED)/tools/score.py $(SETS)

.PHONY: build test lint dist corpus eval eval-live eval-names eval-networks occasions quantise tune
.PHONY: bench bench-corpus bench-link bench-live bench-long bench-python ray-test slurm-test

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
	rm -rf dist
	. $(PACKAGING)/bin/activate && maturin build --release --zig --compatibility manylinux2014 --out dist
	$(PACKAGING)/bin/maturin sdist --out dist
	cargo rustc --release --locked --bin whospoke -- -C target-feature=+crt-static -C strip=symbols
	cp $(WHOSPOKE) dist/whospoke-linux-$$(uname -m)
	$(PACKAGING)/bin/pip install --quiet --force-reinstall dist/*.whl
	$(PACKAGING)/bin/whospoke diarize fixtures/conversation.wav >target/wheel.rttm
	dist/whospoke-linux-$$(uname -m) diarize fixtures/conversation.wav | cmp - target/wheel.rttm

eval: corpus build $(SETS)/.prepared
	@rm -rf $(RESULTS)
	@set -e; for flag in criterion=elbo criterion=bic overlap=fast overlap; do \
		echo "== diarize --$$flag"; \
		$(WHOSPOKE) diarize $(SETS) --$$flag --quiet -o $(RESULTS)/$$flag; \
		$(SCORE) $(RESULTS)/$$flag; \
	done
	@set -e; for flag in overlap=fast overlap; do \
		echo "== where two speak, by --$$flag"; \
		$(PYTHON) scripts/benchmarks/score_overlap.py $(SETS) $(RESULTS)/$$flag; \
	done
	@echo "== diarize --channel split"
	@$(WHOSPOKE) diarize $(SETS)/tracks --channel split --quiet -o $(RESULTS)/tracks
	@$(SCORE) $(RESULTS)/tracks tracks
	@echo "== confidence, and split --clean"
	@$(PYTHON) scripts/benchmarks/score_confidence.py $(WHOSPOKE) $(SETS)/real $(SETS)/talks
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

eval-names: corpus build $(SETS)/.prepared
	@$(PYTHON) scripts/benchmarks/score_names.py $(WHOSPOKE) $(SHARED) $(SETS)

eval-networks: corpus build $(SETS)/.prepared
	@$(TOOLED) scripts/training/evaluate.py $(WHOSPOKE) $(SHARED)/corpus $(SETS)

# It hears no labels and none of the simulations of seed 0. The real recordings are the same for every seed.
quantise: corpus target/sets1/.prepared
	$(PYTHON) -B scripts/training/quantise.py target/sets1
	$(PYTHON) -B scripts/training/reference.py

occasions: corpus build $(VENV)/.installed
	$(TOOLED) scripts/training/occasions.py $(WHOSPOKE) $(SHARED)/corpus target/occasions

# Seed 0, on which the figures are given, is never tuned on.
tune: corpus target/sets1/.prepared target/sets2/.prepared target/sets/.prepared
	cargo build --release --no-default-features --features tune --example tune
	set -e; for mode in "" --live; do \
		$(TOOLED) scripts/training/tune.py target/release/examples/tune target/tune \
			--seeds target/sets1 target/sets2 --left-out target/sets $$mode; \
	done

bench: corpus build $(SETS)/.prepared
	@$(PYTHON) scripts/benchmarks/speed.py $(WHOSPOKE) $(SETS)/hour/hour.wav $(SHARED)/tools/baseline.py

bench-long: corpus build $(SETS)/.prepared
	@$(TOOLED) scripts/benchmarks/long.py $(WHOSPOKE) $(SETS)/hour/hour.wav $(SHARED)/corpus

bench-live: corpus build $(SETS)/.prepared
	@$(PYTHON) -B scripts/benchmarks/live.py $(WHOSPOKE) $(SETS)/hour/hour.wav

bench-python: corpus dist $(SETS)/.prepared
	@$(PACKAGING)/bin/python scripts/benchmarks/package.py $(WHOSPOKE) $(SETS)/hour/hour.wav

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
	$(PYTHON) $(SHARED)/tools/prepare.py $(@D) --seed $(or $(subst sets,,$*),0)
	@touch $@
