package kind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"sync"
	"time"
)

// Server is a program that is spoken to on its standard input and output.
type Server struct {
	Stdin, Stdout *os.File
	// Stop returns when the whole process group has ended, with its last words on standard error, ready to end an
	// error. It may be called again.
	Stop func() string
}

// Serve starts the command, in dir unless it has a workdir of its own. It is stopped when ctx ends.
func (c Command) Serve(ctx context.Context, call *Call, dir string) (*Server, error) {
	const toLeave, grace = time.Second, 2 * time.Second
	program, err := c.program(call)
	if err != nil {
		return nil, err
	}
	program.Dir = cmp.Or(program.Dir, dir)
	cannotStart := func(err error) error { return fmt.Errorf("cannot start %s: %w", program.Args[0], err) }
	cmd, err := program.prepare(call)
	if err != nil {
		return nil, cannotStart(err)
	}
	theirIn, stdin, inErr := os.Pipe()
	stdout, theirOut, outErr := os.Pipe()
	var stderr headAndTail
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirIn, theirOut, &stderr
	if err = errors.Join(inErr, outErr, context.Cause(ctx)); err == nil {
		err = cmd.Start()
	}
	_, _ = theirIn.Close(), theirOut.Close() // the program has its own copies
	if err != nil {
		_, _ = stdin.Close(), stdout.Close()
		return nil, cannotStart(err)
	}
	group := groupOf(cmd.Process.Pid)
	// The leader is waited for last, so that the group's number cannot pass to someone else.
	stop := sync.OnceValue(func() string {
		_ = stdin.Close()
		group.endsWithin(toLeave)
		group.end(grace)
		_, _ = cmd.Wait(), stdout.Close()
		return stderr.lastWords(call)
	})
	if call.Spawned != nil {
		if err := call.Spawned(group); err != nil {
			stop()
			return nil, fmt.Errorf("%s was stopped, since its start could not be recorded: %w", program.Args[0], err)
		}
	}
	spare := context.AfterFunc(ctx, func() { stop() })
	return &Server{Stdin: stdin, Stdout: stdout, Stop: func() string {
		spare()
		return stop()
	}}, nil
}

// Client is for a library that makes its own requests to r's address. It adds r's headers, keeps to the context's
// Guard and to MaxReply, and follows no redirect.
func Client(ctx context.Context, r Request) *http.Client {
	return &http.Client{CheckRedirect: Request{}.checkRedirect, Transport: roundTrip(func(req *http.Request) (*http.Response, error) {
		req = req.Clone(req.Context())
		req.Header.Set("User-Agent", UserAgent)
		maps.Copy(req.Header, r.Header)
		resp, err := routeFor(ctx, r).RoundTrip(req)
		if err == nil {
			resp.Body = http.MaxBytesReader(nil, resp.Body, MaxReply)
		}
		return resp, err
	})}
}

type roundTrip func(*http.Request) (*http.Response, error)

func (f roundTrip) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }
