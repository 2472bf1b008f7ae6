module github.com/gridemu/gridemu

go 1.26.0

require (
	github.com/x448/float16 v0.8.4
	golang.org/x/sync v0.25.0
)

require (
	github.com/alecthomas/kong v1.17.0
	github.com/ebitengine/purego v0.11.3
	github.com/klauspost/cpuid/v2 v2.4.2
)

require golang.org/x/sys v0.41.0 // indirect
