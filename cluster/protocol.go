package cluster

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/nats-io/nats.go"
)

// rollCall is the subject on which every sweep answers a worker's build with an offer.
const rollCall = "shoal.sweeps"

// A channel names all that one sweep has on a server. It is a hash, so that no
// text of the user's becomes a subject, and a restart finds what was left behind.
type channel string

func (c channel) stream() string { return "SHOAL_" + string(c) }
func (c channel) bucket() string { return "shoal_" + string(c) }

func (c channel) subject(t topic) string { return "shoal." + string(c) + "." + string(t) }

// A topic is the last part of a channel's subject.
type topic string

const (
	topicRuns   topic = "runs"   // the work queue, of remote.Run
	topicOffer  topic = "offer"  // answers with an offer
	topicStart  topic = "start"  // answers an attempt with proceed, goAlone or settled
	topicLeave  topic = "leave"  // takes back an attempt whose worker stops in good order
	topicResult topic = "result" // answers an attempt with settled, resend or fetching
	topicEnd    topic = "end"    // tells workers that every run is done
)

func hash(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:12])
}

// An offer describes a sweep to workers. It is immutable.
type offer struct {
	Channel channel
	Build   string
	// Version changes with the build and with what the runs share.
	Version string
	// Consumer is new each time the queue is built, so that a late acknowledgement
	// cannot remove the run that has since taken the same place.
	Consumer string
	Spec     blob
	Inputs   []input
}

// An input is a file that runs read. It is immutable.
type input struct {
	Name string
	Base string // of its path, since a model may go by the extension
	Blob blob
}

// An attempt is one worker's try at a run. It belongs to one goroutine.
type attempt struct {
	Version, Key, ID string
	Alone            bool // the worker is doing no other run
	// A result is in Inline if it fits in a message, and else in Stored.
	Inline []byte `json:",omitempty"`
	Stored blob   `json:",omitzero"`
}

// A verdict is a sweep's answer to an attempt.
type verdict string

const (
	proceed  verdict = "proceed"
	goAlone  verdict = "alone"    // ask again when no other run is under way
	settled  verdict = "settled"  // the sweep needs nothing more of this attempt
	resend   verdict = "resend"   // the stored result was lost
	fetching verdict = "fetching" // ask again later
)

// encode is for the types of the protocol, which always have an encoding.
func encode[T any](message T) []byte {
	data, _ := json.Marshal(message)
	return data
}

// respond drops a failure, since whoever gets no answer asks again.
func respond(m *nats.Msg, v verdict) { _ = m.Respond([]byte(v)) }
