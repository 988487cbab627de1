// Command runner runs scheduled AI jobs that are kept as YAML files.
package main

import (
	"os"

	"runner/runner/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr)) }
