# make bench-durable [ONLY=singly,bullmq] [ROUNDS=9]. It has the same driver, with a plan of its own.
DURABLE_BENCH := $(BENCH)/durable
BULLMQ_PACKAGES := bullmq@6.9.0 ioredis@5.11.1

# Node from another source brings its own npm, and conflicts with Debian's.
BENCH_PACKAGES += beanstalkd redis-server $(call with_postgresql,postgresql) \
	$(if $(shell command -v npm),,npm)

DURABLE_BENCH_OURS := $(addprefix $(DURABLE_BENCH)/,driver stubs with-store)
DURABLE_BENCH_JOBS := $(call objects,$(addprefix tests/bench/,durable/jobs.c durable/workers.c \
	native/main.c native/system.c native/tally.c))

.PHONY: bench-durable bench-durable-build deps-bullmq
bench-durable: bench-durable-build
	$(DURABLE_BENCH)/driver $(BENCH_OPTIONS)

bench-durable-build: $(DURABLE_BENCH_OURS) $(addprefix $(DURABLE_BENCH)/,beanstalk bullmq.js server.sh) \
	| $(if $(filter deps-bench,$(MAKECMDGOALS)),deps-bullmq)
	@sh tests/bench/setup.sh $(CC) $(CFLAGS) | head -n 2 >$(DURABLE_BENCH)/setup.md
	@sh tests/bench/durable/setup.sh $(DURABLE_BENCH) $(POSTGRESQL) >>$(DURABLE_BENCH)/setup.md

bench-smoke: $(DURABLE_BENCH_OURS)

deps-bench: deps-bullmq
deps-bullmq: packages
	@mkdir -p $(DURABLE_BENCH)
	@if command -v npm >/dev/null; then \
		npm install --prefix $(DURABLE_BENCH) --no-save --no-package-lock --ignore-scripts \
			--no-audit --no-fund $(BULLMQ_PACKAGES); \
	else echo "There is no npm, so the benchmark will skip BullMQ."; fi

$(call stubs,tests/bench/durable/stored.h,tests/bench/durable/async.ini,tests/bench/durable/stored.c)

$(DURABLE_BENCH)/driver: $(BENCH_DRIVER) $(call objects,tests/bench/durable/plan.c)
$(DURABLE_BENCH)/beanstalk: $(DURABLE_BENCH_JOBS) $(call objects,tests/bench/durable/beanstalk.c)
$(DURABLE_BENCH)/stubs: $(DURABLE_BENCH_JOBS) $(call objects,tests/bench/durable/stored.c) \
	$(call stub_objects,tests/bench/durable/stored.h) $(DURABLE_SHARED_LIB) $(SHARED_LIB)
$(DURABLE_BENCH)/stubs: private BENCH_LIBS = -Wl,-rpath,'$$ORIGIN/../../lib'
$(addprefix $(DURABLE_BENCH)/,driver beanstalk stubs):
	@mkdir -p $(@D)
	$(LINK) $^ $(BENCH_LIBS) -o $@

$(DURABLE_BENCH)/with-store: tests/bench/durable/with-store.sh
$(DURABLE_BENCH)/bullmq.js: tests/bench/durable/bullmq.js
$(DURABLE_BENCH)/server.sh: tests/durable/postgresql/server.sh
$(addprefix $(DURABLE_BENCH)/,with-store bullmq.js server.sh):
	install -D -m 755 $< $@
