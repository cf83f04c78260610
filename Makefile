# `make help` lists the targets.

BUILD ?= build
PYTHON ?= /usr/bin/python3
CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2 -fstack-protector-strong
JOBS ?= $(shell nproc)
export PATH := $(CURDIR)/.tools/bin:$(PATH)

LIBRARIES := libcurl libwebsockets libcjson yaml-0.1 libcrypto sqlite3 libpq gmp
WARNINGS := -Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2
COMPILE = $(CC) $(shell cat compile_flags.txt) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -pthread -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -Wl,--as-needed,-z,relro,-z,now
LIBS = $$(pkg-config --libs $(LIBRARIES)) -lm
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

C_FILES := $(sort $(shell find pkg operator -name '*.[ch]'))
TEST_SOURCES := $(filter %_test.c,$(C_FILES))
SOURCES := $(filter-out operator/main.c $(TEST_SOURCES) %.h,$(C_FILES))
UNIT_TESTS := $(TEST_SOURCES:%.c=$(BUILD)/%)

.PHONY: all help demo test unit e2e lint fmt clean packages run-unit
.DELETE_ON_ERROR:
.SECONDARY:

all: packages ## Build build/slark-operator
	@$(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS)) $(BUILD)/slark-operator

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-10s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

demo: all ## Start a local cluster, bill two days of sample usage and show the result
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
	@scripts/install-packages.sh demo test
	@scripts/install-postgresql.sh
	@scripts/install-tools.sh servers victoria
	OPERATOR=$${OPERATOR:-$(abspath $(BUILD))/slark-operator} $(PYTHON) -m pytest e2e $(if $(ONLY),-k '$(ONLY)')

lint: packages ## Check format and run the linters
	@scripts/install-packages.sh lint test
	@scripts/install-tools.sh ruff
	clang-format --dry-run -Werror $(C_FILES)
	@echo clang-tidy; printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -P $(JOBS) -n 4 clang-tidy --quiet 2>&1 \
		| awk '/warnings? generated/ { next } { print; failed = 1 } END { exit failed }'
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

packages:
	@scripts/install-packages.sh build

run-unit: $(addsuffix .run,$(filter $(BUILD)/$(ONLY)%,$(UNIT_TESTS)))

%_test.run: %_test
	@$<

$(BUILD)/%.o: %.c compile_flags.txt
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) -c $< -o $@

$(BUILD)/operator/web/assets.o: $(wildcard operator/web/dashboard/*)

$(BUILD)/libslark.a: $(SOURCES:%.c=$(BUILD)/%.o)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/slark-operator: $(BUILD)/operator/main.o $(BUILD)/libslark.a
	@echo "LD $@"
	@$(LINK) $^ $(LIBS) -o $@

$(BUILD)/%_test: $(BUILD)/%_test.o $(BUILD)/libslark.a
	@$(LINK) $^ $(LIBS) -lcmocka -o $@

-include $(patsubst %.c,$(BUILD)/%.d,$(filter %.c,$(C_FILES)))
