package cluster

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal/examples/life"
	"github.com/shoal-ecs/shoal/runner"
)

// Each command is refused as it is read. If a check broke, the unknown model would
// still stop a sweep short of any socket.
func TestMistakesAreRefusedAtOnce(t *testing.T) {
	t.Setenv("SHOAL_TOKEN", "")
	out := filepath.Join(t.TempDir(), "out")
	_, o := startServer(t, nil)
	refused := func(command, want string, with ...runner.Runnable) {
		var said strings.Builder
		args := strings.Fields("shoal " + strings.Replace(command, "URL", o.URL, 1))
		if args[1] == "sweep" {
			args = append(args, "nothing", "-out", out)
		}
		assert.Equal(t, 2, runner.Run(t.Context(), args, &said, &said, append(with, life.Model)...), command)
		assert.Contains(t, said.String(), want, command)
		assert.NoDirExists(t, out)
	}
	for _, command := range []string{"work -nats URL", "sweep -nats URL", "sweep -listen 127.0.0.1:0"} {
		refused(command, "runner.Main(model, cluster.NATS())")
	}
	for command, want := range map[string]string{
		"sweep -listen 0.0.0.0:0 -tls-cert none -tls-key none":   "set SHOAL_TOKEN",
		"sweep -listen 127.0.0.1:0 -tls-cert none -tls-key none": "reading -tls-cert",
		"sweep -listen 127.0.0.1:0 -tls-cert none":               "go together",
		"sweep -listen 127.0.0.1:0 -nats URL":                    "give one of them",
		"sweep -tls-ca none":                                     "goes with -nats",
		"sweep -nats URL -workers 2":                             "give -workers to shoal work",
		"sweep -listen=":                                         "want an address",
		"work life":                                              "add -nats URL",
		"work life -nats URL":                                    "learns the model",
	} {
		refused(command, want, NATS())
	}
}
