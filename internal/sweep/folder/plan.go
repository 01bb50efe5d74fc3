package folder

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shoal-ecs/shoal/internal/sweep/design"
)

// A pointKey is a hash of a point's parameters and input files. Unlike its number, it stays when the design grows.
type pointKey [16]byte

// A key names a run. It is a plain value.
type key struct {
	point     pointKey
	replicate uint32 // from 1
}

func (k key) String() string { return fmt.Sprintf("%x-%d", k.point, k.replicate) }

func parseKey(text string) (k key, ok bool) {
	point, replicate, _ := strings.Cut(text, "-")
	digits, _ := hex.DecodeString(point)
	n, _ := strconv.ParseUint(replicate, 10, 32)
	copy(k.point[:], digits)
	k.replicate = uint32(n)
	return k, k.String() == text
}

// A Plan is a manifest with its runs numbered, from 0, replicate by replicate within each point. It is immutable.
type Plan struct {
	Manifest
	varied []string
	keys   []pointKey
	byKey  []int32 // the points in the order of their keys, and then of their numbers
}

// CheckSize refuses a design that is too large.
func CheckSize(d design.Design, replicates int) error {
	if err := d.Check(); err != nil {
		return err
	}
	if replicates < 1 || replicates > design.MaxRuns/d.Points() {
		return fmt.Errorf("the design has %.0f runs, and a sweep takes from 1 to %d; use fewer points or replicates",
			float64(d.Points())*float64(replicates), design.MaxRuns)
	}
	return nil
}

// NewPlan numbers the runs of a manifest.
func NewPlan(m Manifest) (*Plan, error) {
	if err := CheckSize(m.Design, m.Replicates); err != nil {
		return nil, err
	}
	m.Format, m.Version = format, version
	points := m.Design.Points()
	p := &Plan{Manifest: m, varied: m.Design.Names(), keys: make([]pointKey, points), byKey: make([]int32, points)}
	var texts []byte
	for point := range points {
		texts = texts[:0]
		for i, value := range p.Values(point) {
			if texts = appendText(appendText(texts, p.Params[i].Name), value); p.Params[i].File {
				texts = appendText(texts, p.Inputs[value])
			}
		}
		sum := sha256.Sum256(texts)
		p.keys[point], p.byKey[point] = pointKey(sum[:]), int32(point)
	}
	slices.SortFunc(p.byKey, func(a, b int32) int { return cmp.Or(p.compare(a, p.keys[b]), cmp.Compare(a, b)) })
	return p, nil
}

func (p *Plan) compare(point int32, k pointKey) int { return bytes.Compare(p.keys[point][:], k[:]) }

// Values returns a point's value for each of Params.
func (p *Plan) Values(point int) []string {
	varied, values := p.Design.Point(point), make([]string, len(p.Params))
	fixed := p.Fixed[""]
	if i := slices.Index(p.varied, p.Preset); i >= 0 {
		fixed = p.Fixed[varied[i]]
	}
	for i, param := range p.Params {
		if j := slices.Index(p.varied, param.Name); j >= 0 {
			values[i] = varied[j]
		} else {
			values[i] = fixed[param.Name]
		}
	}
	return values
}

func (p *Plan) runs() int { return len(p.keys) * p.Replicates }

func (p *Plan) key(run int) key { return key{p.keys[run/p.Replicates], uint32(run%p.Replicates + 1)} }

// find returns the first run with a key. A design may repeat a point, whose runs are then done once.
func (p *Plan) find(k key) (run int, ok bool) {
	i, ok := slices.BinarySearchFunc(p.byKey, k.point, p.compare)
	if !ok || k.replicate < 1 || k.replicate > uint32(p.Replicates) {
		return 0, false
	}
	return int(p.byKey[i])*p.Replicates + int(k.replicate) - 1, true
}

// first returns the run whose result this one shares, which is usually itself.
func (p *Plan) first(run int) int {
	run, _ = p.find(p.key(run))
	return run
}

// partOf deals the runs out to so many parts, one replicate after another, so that more
// replicates move no run. Each starts a point later, so that no part gets all the slow points.
func (p *Plan) partOf(run, parts int) int {
	point, replicate := run/p.Replicates, run%p.Replicates
	return (replicate*len(p.keys)+(point+replicate)%len(p.keys))%parts + 1
}

func (p *Plan) owns(run int) bool {
	return p.Part.Of == 0 || p.partOf(p.first(run), p.Part.Of) == p.Part.Index
}

// lacks names something of old that p does not have, or returns nil.
func (p *Plan) lacks(old *Plan) error {
	if p.Replicates < old.Replicates {
		return fmt.Errorf("it has %d replicates, and a design can only grow", old.Replicates)
	}
	for point, k := range old.keys {
		if _, ok := p.find(key{k, 1}); !ok {
			var settings []string
			for i, value := range old.Values(point) {
				settings = append(settings, old.Params[i].Name+"="+value)
			}
			return fmt.Errorf("this design lacks its point %d (%s)", point+1, strings.Join(settings, " "))
		}
	}
	return nil
}

// seed differs for every replicate, since the stride is odd. It is below 2⁴⁸, so
// that it survives even a spreadsheet, which keeps 15 digits.
func (p *Plan) seed(run int) uint64 {
	const stride = 0x9e3779b97f4b
	start := sha256.Sum256(binary.LittleEndian.AppendUint64(nil, p.Seed))
	return (binary.LittleEndian.Uint64(start[:]) + stride*uint64(run%p.Replicates)) % (1 << 48)
}
