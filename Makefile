PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DEMO := build/demo
NATIVE := $(shell find native -name '*.cc' -o -name '*.h')
INSTALLED_FROM := pyproject.toml constraints.txt native/CMakeLists.txt $(NATIVE)
STUBGEN := $(BIN)/python -m nanobind.stubgen -q -m tilmach_native -o

.PHONY: demo serve up down test lint sanitize gpu-check stubs format clean
.DELETE_ON_ERROR:

demo: $(DEMO)/model/manifest.json
	@$(BIN)/python examples/demo/translate.py $(DEMO)

serve: $(DEMO)/model/manifest.json
	$(BIN)/tilmach serve --model $(DEMO)/model --examples $(DEMO)/test.ug

# make up [MODEL=FOLDER] [GPU=1] [UP="--scale decoder-morpheme=3"]
up:
	@$(PYTHON) deploy/up.py $(if $(MODEL),--model "$$MODEL") $(if $(GPU),--gpu) $(UP)

down:
	docker compose --file deploy/compose.yaml --profile '*' down

# The tests start many processes, and each would compile the code again where caches are off.
test: $(VENV)/installed-dev
	@$(BIN)/python -m compileall -q cli common formats gateway services training
	$(BIN)/pytest

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint
	$(BIN)/buf format --diff --exit-code
	@$(BIN)/clang-format --dry-run --Werror $(NATIVE)
	$(BIN)/python protos/generate.py --check
	mkdir -p build && $(STUBGEN) build/tilmach_native.pyi
	diff native/tilmach_native.pyi build/tilmach_native.pyi

# The tests that drive the C++ directly, on a build with the sanitizers.
sanitize: $(VENV)/installed-dev
	$(BIN)/pip install --quiet --no-deps --upgrade --target build/sanitized . \
	  -Ccmake.build-type=RelWithDebInfo -Cinstall.strip=false \
	  -Ccmake.define.CMAKE_CXX_FLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
	LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)" \
	  ASAN_OPTIONS=detect_leaks=0 PYTHONPATH=tests $(BIN)/pytest -p support.sanitized --capture=sys \
	  tests/services/combiner tests/services/decoder/test_*.py tests/services/decoder/moses/test_damaged_files.py \
	  tests/common/evidence tests/common/ngram tests/training/tuning/test_tuning.py tests/gateway/translate/test_hard_text.py \
	  tests/gateway/completion/test_prefix_alignment.py tests/services/recognizer/test_search.py

# Every test and measurement of the neural parts. DATA is as in docs/benchmarks.md.
gpu-check: $(VENV)/installed-dev
	@test -d "$(DATA)" || { echo "Give DATA=FOLDER, as in docs/benchmarks.md." >&2; exit 1; }
	@$(BIN)/python -c 'import sys, torch; torch.cuda.is_available() or sys.exit("PyTorch sees no GPU.")'
	$(BIN)/pytest tests/common/neural tests/services/lm tests/services/seq2seq \
	  tests/gateway/translate/test_neural_model.py
	$(BIN)/python benchmarks/perplexity.py --out build/treebank --minutes 9.5 --epochs 80
	$(BIN)/python benchmarks/neural.py --data $(DATA) --out build/models --part lm
	$(BIN)/python benchmarks/scoring_speed.py --data $(DATA) --model build/models/ug-lm
	$(BIN)/python benchmarks/neural.py --data $(DATA) --out build/models --part seq2seq

stubs: $(VENV)/installed-dev
	$(BIN)/python protos/generate.py
	$(STUBGEN) native/tilmach_native.pyi

format: $(VENV)/installed-dev
	$(BIN)/ruff format .
	$(BIN)/buf format --write
	@$(BIN)/clang-format -i $(NATIVE)

clean:
	rm -rf build .venv

$(VENV)/installed-demo $(VENV)/installed-dev: $(VENV)/installed-%: $(INSTALLED_FROM)
	@command -v $(PYTHON) >/dev/null || { echo "Tilmach needs Python 3.11 or newer, and $(PYTHON) was not found." >&2; exit 1; }
	@$(PYTHON) deploy/prepare_venv.py $(VENV)
	@echo "Installing into $(VENV), which takes a minute or two"
	@$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	@$(if $(filter dev,$*),$(BIN)/pip install --quiet --no-deps -r examples/demo/wheels.txt) # tests read their catalogues
	@touch $@

$(DEMO)/test.zh: examples/demo/prepare.py examples/demo/wheels.txt | $(VENV)/installed-demo
	@$(BIN)/python examples/demo/prepare.py $(DEMO)

$(DEMO)/model/manifest.json: $(DEMO)/test.zh | $(VENV)/installed-demo
	$(BIN)/tilmach train --source ug --target zh --train $(DEMO)/train --out $(DEMO)/model
