package runner

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"github.com/shoal-ecs/shoal/internal/remote"
	"github.com/shoal-ecs/shoal/internal/sweep/identity"
)

// scratchFolder is a cluster's room in a sweep's folder. It outlasts only a sweep that is killed.
const scratchFolder = ".cluster"

// clusterOptions are the flags that reach a cluster. One goroutine parses them; then they are only read.
type clusterOptions remote.Options

// addConnect adds the flags that sweep and work share.
func (o *clusterOptions) addConnect(fs *flag.FlagSet) {
	fs.Func("nats", "meet the cluster on the NATS server at `URL`, with the secret in SHOAL_TOKEN", addressFlag(&o.URL))
	fs.Func("tls-ca", "with -nats, use TLS and trust the certificates in `FILE`", fileFlag(&o.CA))
}

func (o *clusterOptions) addListen(fs *flag.FlagSet) {
	fs.Func("listen", "hand the runs to worker processes, from a server of the sweep's own at `ADDR`, with the secret in SHOAL_TOKEN", addressFlag(&o.Listen))
	fs.Func("tls-cert", "with -listen, use TLS with the certificate in `FILE`", fileFlag(&o.Cert))
	fs.Func("tls-key", "with -tls-cert, read its private key from `FILE`", fileFlag(&o.Key))
}

// addressFlag refuses what an unset shell variable leaves, which would otherwise mean a default.
func addressFlag(address *string) func(string) error {
	return func(text string) error {
		if *address = text; text == "" || text[0] == '-' {
			return errors.New("want an address, such as 127.0.0.1:4222")
		}
		return nil
	}
}

// reach returns the checked options for the program's transport.
func (p *program) reach(o clusterOptions, what string) (remote.Options, error) {
	var mistake string
	switch {
	case p.features.Cluster == nil:
		mistake = what + ` needs a program that opts in to clusters; import "github.com/shoal-ecs/shoal/cluster", ` +
			"and call runner.Main(model, cluster.NATS())"
	case o.Listen != "" && o.URL != "":
		mistake = "-listen starts a server and -nats uses another; give one of them"
	case (o.Cert != "") != (o.Key != "") || o.Cert != "" && o.Listen == "":
		mistake = "-tls-cert and -tls-key go together, and with -listen"
	case o.CA != "" && o.URL == "":
		mistake = "-tls-ca goes with -nats"
	case o.Listen == "" && o.URL == "":
		mistake = what + " needs a server; add -nats URL"
	}
	if mistake != "" {
		return remote.Options{}, usageError(mistake)
	}
	o.Token, o.Note = os.Getenv("SHOAL_TOKEN"), p.note
	if isTerminal(p.stderr) { // a note replaces the progress bar, which is drawn again below it
		o.Note = func(format string, args ...any) {
			_, _ = io.WriteString(p.stderr, "\r\x1b[K")
			p.note(format, args...)
		}
	}
	if err := p.features.Cluster.Check(remote.Options(o)); err != nil {
		return remote.Options{}, usageError(err.Error())
	}
	return remote.Options(o), nil
}

// clusterFor returns what has a sweep's runs done by workers, or nil if they are to be done here.
func (p *program) clusterFor(o sweepOptions) (server, error) {
	if o.cluster.Listen+o.cluster.URL+o.cluster.Cert+o.cluster.Key+o.cluster.CA == "" {
		return nil, nil
	}
	options, err := p.reach(o.cluster, "a sweep on a cluster")
	if err != nil {
		return nil, err
	}
	if o.workers != 0 {
		return nil, usageError(fmt.Sprintf("a sweep on a cluster does no runs itself; give -workers to %s work instead", p.name))
	}
	return func(ctx context.Context, s remote.Sweep) error {
		// One command may fill two folders at once, so the place is part of the name.
		host, _ := os.Hostname() // without it, the path has to do
		dir, err := filepath.Abs(o.out)
		if err != nil {
			return err
		}
		s.ID, s.Scratch = fmt.Sprintf("%q %q", host, dir), filepath.Join(dir, scratchFolder)
		return p.features.Cluster.Serve(ctx, options, s)
	}, nil
}

// clearScratch reports whether a sweep on a cluster was killed in dir, and may have left things on its server.
func clearScratch(dir string) (found bool) {
	scratch := filepath.Join(dir, scratchFolder)
	_, err := os.Lstat(scratch)
	_ = os.RemoveAll(scratch) // it holds no result, and a transport clears it too
	return err == nil
}

// workOptions are the flags of work. One goroutine parses them; then they are only read.
type workOptions struct {
	clusterOptions
	workers int
}

func (o *workOptions) flags() *flag.FlagSet {
	fs := flag.NewFlagSet("work", flag.ContinueOnError)
	o.addConnect(fs)
	addCores(fs, &o.workers)
	return fs
}

// work is the command that does the runs of sweeps in other processes.
func (p *program) work(ctx context.Context, args []string) error {
	var o workOptions
	plain, err := parseFlags(o.flags(), args)
	if err != nil {
		return err
	}
	options, err := p.reach(o.clusterOptions, "work")
	if err != nil {
		return err
	}
	if len(plain) > 0 {
		return usageError(fmt.Sprintf("unexpected argument %q; a worker learns the model and all else from the sweep", plain[0]))
	}
	build, err := identity.Build()
	if err != nil {
		return err
	}
	cores := cmp.Or(o.workers, runtime.GOMAXPROCS(0))
	if err := p.features.Cluster.Work(ctx, options, p.worker(build, cores, cores)); err != nil {
		return interruption(ctx, err, "at work; other workers take over its runs")
	}
	return nil
}
