GOLANGCI_LINT ?= golangci-lint

.PHONY: build test test-live soak integration lint bench

build:
	CGO_ENABLED=0 go build -trimpath -o bin/runner ./cmd/runner

# Needs only Go and git. RACE=1 adds the race detector, which also needs a C compiler.
test:
	go test $(if $(filter 1,$(RACE)),-race) ./...

# Holds the model at LLM_URL to the checks that the fakes pass. It says what to set if that is unset.
test-live:
	go test -tags live -count=1 -v -run '^TestLive$$' ./runner/model

# The crash test at length. SEED changes the steps and moments at which it kills.
KILLS ?= 10000
SEED ?= 1
soak:
	go test -count=1 -timeout 2h -run '^TestCrashes$$' ./runner/e2e -kills $(KILLS) -seed $(SEED)

# Delivers through real servers on loopback. Needs mailpit, ntfy, nats-server, MariaDB and PostgreSQL; .ci/run installs them.
integration:
	go test -tags integration -count=1 -run '^TestReal' ./runner/e2e

# Needs golangci-lint v2. .ci/run installs one.
lint:
	$(GOLANGCI_LINT) run ./...

bench:
	go run ./cmd/bench
