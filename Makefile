# `make help` lists the targets.

BUILD ?= build
PREFIX ?= /usr/local
PYTHON ?= /usr/bin/python3
CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2 -fstack-protector-strong
# Chart.js 3, which the binary embeds for the dashboard.
CHART_JS ?= /usr/share/javascript/chart.js/chart.min.js
JOBS ?= $(shell nproc)
# End-to-end tests mostly wait, so they run on several local clusters at once.
CLUSTERS ?= 3
export PATH := $(PATH):$(CURDIR)/.tools/bin
NEWEST := $(CURDIR)/.tools/newest

VERSION := $(shell awk -F '"' '/define VERSION/ { print $$2 }' operator/api/version.h)
RELEASE := slark-operator-$(VERSION)

LIBRARIES := libcurl libwebsockets libcjson yaml-0.1 libcrypto sqlite3 libpq gmp libzstd
WARNINGS := -Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2
COMPILE = $(CC) $(shell cat compile_flags.txt) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -pthread -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -Wl,--as-needed,-z,relro,-z,now
LIBS = $$(pkg-config --libs $(LIBRARIES)) -lm
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
SANITIZE_THREADS := -O1 -g -fsanitize=thread
# Comparisons and the depth of the stack would feed addresses to libFuzzer, and no two runs would be the same.
SANITIZE_FUZZ := $(SANITIZE) -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,stack-depth

C_FILES := $(sort $(shell find pkg operator -name '*.[ch]'))
CATALOG := $(sort $(wildcard manifests/catalog/*.yaml))
TEST_SOURCES := $(filter %_test.c,$(C_FILES))
FUZZ_SOURCES := $(filter %_fuzz.c,$(C_FILES))
SOURCES := $(filter-out operator/main.c $(TEST_SOURCES) $(FUZZ_SOURCES) %.h,$(C_FILES))
UNIT_TESTS := $(TEST_SOURCES:%.c=$(BUILD)/%)
FUZZERS := $(FUZZ_SOURCES:%.c=$(BUILD)/%)

# The end-to-end tests that ONLY names, or else those with MARKER and those of an upgrade, or else all.
SELECTION = $(or $(ONLY),$(if $(MARKER),$(MARKER) or test_upgrade.py))

.PHONY: all help bench demo test unit e2e e2e-asan e2e-tsan fuzz install image dist manifests lint fmt clean packages
.PHONY: e2e-newest e2e-core run-unit run-fuzz
.DELETE_ON_ERROR:
.SECONDARY:

all: packages ## Build build/slark-operator
	@$(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS)) $(BUILD)/slark-operator

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-10s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

demo: all ## Start a local cluster, run init, bill two days of sample usage (or DAYS=60) and show the result
	@scripts/install-packages.sh demo
	@scripts/install-tools.sh servers
	@exec $(PYTHON) e2e/demo.py

test: ## Run the unit tests, then the end-to-end tests
	@$(MAKE) --no-print-directory unit
	@$(MAKE) --no-print-directory e2e

unit: packages ## Run the unit tests under ASan and UBSan (ONLY=pkg/base picks some)
	@scripts/install-packages.sh test
	@$(MAKE) --no-print-directory -j$(JOBS) -Otarget BUILD=$(BUILD)/asan CFLAGS='$(SANITIZE)' run-unit

e2e: all ## Run the end-to-end tests on real servers (ONLY=restart picks some)
	@scripts/install-packages.sh demo test image browser
	@scripts/install-tools.sh servers axe victoria postgres pgbouncer alerts sign-in helm
	OPERATOR=$${OPERATOR:-$(abspath $(BUILD))/slark-operator} $(PYTHON) -m pytest e2e \
		$(if $(ONLY),,-n $(CLUSTERS)) $(if $(SELECTION),-k '$(SELECTION)') $(PYTEST_FLAGS)

e2e-newest: ## Run the metering, catalog and ledger tests on the newest metric stores and SQLite
	@scripts/install-tools.sh servers
	@scripts/install-newest.sh
	@PATH='$(NEWEST)/bin':$$PATH LD_LIBRARY_PATH='$(NEWEST)/lib'$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH} \
		$(MAKE) --no-print-directory MARKER=on_newest PYTEST_FLAGS='--newest $(PYTEST_FLAGS)' e2e

e2e-core: ## Run a core of the end-to-end tests under ASan, then under TSan
	@$(MAKE) --no-print-directory MARKER=on_sanitizers e2e-asan
	@$(MAKE) --no-print-directory MARKER=on_sanitizers e2e-tsan

e2e-asan: ## Run the end-to-end tests on a build with ASan and UBSan
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/asan CFLAGS='$(SANITIZE)' e2e

e2e-tsan: ## Run the end-to-end tests on a build with ThreadSanitizer
	@PATIENCE=180 $(MAKE) --no-print-directory BUILD=$(BUILD)/tsan CFLAGS='$(SANITIZE_THREADS)' e2e

fuzz: packages ## Fuzz the parsers briefly (ONLY=pkg/yaml picks some; FUZZ_SECONDS=600 gives each that long)
	@scripts/install-packages.sh fuzz
	@$(MAKE) --no-print-directory -j$(JOBS) -Otarget BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(SANITIZE_FUZZ)' run-fuzz

install: all ## Install the binary under PREFIX (/usr/local), within DESTDIR
	install -D -m 755 $(BUILD)/slark-operator '$(DESTDIR)$(PREFIX)/bin/slark-operator'

image: all ## Build the container image as an OCI archive, with no daemon or registry
	@scripts/install-packages.sh image
	scripts/build-image.sh $(BUILD)/slark-operator $(VERSION) $(BUILD)/$(RELEASE).oci.tar

dist: $(BUILD)/$(RELEASE).tar.gz ## Pack the files that git tracks into a source tarball

manifests: ## Generate the kustomize files from the Helm chart
	@scripts/install-tools.sh helm
	sed -i -E 's/^(version|appVersion): .*/\1: $(VERSION)/' manifests/chart/Chart.yaml
	scripts/generate-manifests.sh

bench: all ## Measure time and memory against their targets (ONLY=hour picks some)
	@scripts/install-packages.sh demo
	@scripts/install-tools.sh servers postgres
	@scripts/install-newest.sh
	@cd e2e && $(PYTHON) -m benchmarks $(ONLY)

lint: packages ## Check format and run the linters
	@scripts/install-packages.sh lint test
	@scripts/install-tools.sh ruff
	@echo clang-format; clang-format --dry-run -Werror $(C_FILES)
	@echo clang-tidy; printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -P $(JOBS) -n 4 \
		clang-tidy --quiet --extra-arg=-fno-caret-diagnostics
	scripts/check-includes.sh
	shellcheck .ci/run scripts/*.sh
	ruff check
	ruff format --check
	mypy

fmt: ## Format the C and Python sources
	@scripts/install-packages.sh lint
	@scripts/install-tools.sh ruff
	clang-format -i $(C_FILES)
	ruff format

clean: ## Remove what was built; keep the servers in .tools
	rm -rf $(BUILD)

# Whoever has the libraries, from whichever packages, is not asked for root.
packages:
	@{ pkg-config --exists $(LIBRARIES) && test -f '$(CHART_JS)' && \
		$(CC) $(CPPFLAGS) -E -include uthash.h -include libwebsockets.h -x c /dev/null; } >/dev/null 2>&1 \
		|| scripts/install-packages.sh build

.PHONY: $(BUILD)/$(RELEASE).tar.gz
$(BUILD)/$(RELEASE).tar.gz:
	@mkdir -p $(@D)
	git ls-files -z --error-unmatch . >$(BUILD)/dist-files
	tar --create --gzip --file $@ --owner=0 --group=0 --transform 's,^,$(RELEASE)/,S' --null --files-from $(BUILD)/dist-files

run-unit: $(addsuffix .run,$(filter $(BUILD)/$(ONLY)%,$(UNIT_TESTS)))

%_test.run: %_test
	@$<

run-fuzz: $(addsuffix .run,$(filter $(BUILD)/$(ONLY)%,$(FUZZERS)))
	$(if $^,,$(error no fuzz target's path starts with $(ONLY)))

$(BUILD)/%_fuzz.run: $(BUILD)/%_fuzz
	@scripts/fuzz.sh $< $(*D)/seeds/$(*F) $(FUZZ_SECONDS)

$(BUILD)/%.o: %.c compile_flags.txt
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) -c $< -o $@

$(BUILD)/operator/web/assets.o: $(shell find operator/web/dashboard -type f) $(wildcard $(CHART_JS))
$(BUILD)/operator/web/assets.o: override CPPFLAGS += -DCHART_JS='"$(CHART_JS)"'

$(BUILD)/operator/init/catalog.o: $(CATALOG) manifests/catalog
$(BUILD)/operator/init/catalog.o: override CPPFLAGS += -DCATALOG_FILES='"$(CATALOG)"'

$(BUILD)/libslark.a: $(SOURCES:%.c=$(BUILD)/%.o)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/slark-operator: $(BUILD)/operator/main.o $(BUILD)/libslark.a
	@echo "LD $@"
	@$(LINK) $^ $(LIBS) -o $@

$(BUILD)/%_test: $(BUILD)/%_test.o $(BUILD)/libslark.a
	@$(LINK) $^ $(LIBS) -lcmocka -o $@

$(BUILD)/%_fuzz: $(BUILD)/%_fuzz.o $(BUILD)/libslark.a
	@$(LINK) -fsanitize=fuzzer $^ $(LIBS) -o $@

-include $(patsubst %.c,$(BUILD)/%.d,$(filter %.c,$(C_FILES)))
