.PHONY: build demo test test-integration lint bench

build:
	CGO_ENABLED=0 go build -o bin/writ ./cmd/writ

demo: build
	bin/writ demo

# Needs Go alone.
test:
	go test ./...

# Also needs Node.js, npm and opa. It installs and starts what it talks to.
test-integration:
	go test -tags integration -count=1 ./cmd/writ/internal/integration/...

lint:
	test -z "$$(gofmt -l . | tee /dev/stderr)"
	go vet -tags integration ./...
	golangci-lint run --allow-parallel-runners ./...

bench:
	go test -run '^$$' -bench . -benchtime 1x ./cmd/writ/internal/bench
