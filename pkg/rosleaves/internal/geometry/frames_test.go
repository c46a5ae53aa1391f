package geometry

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"
)

// In a random tree of frames on a plane, every lookup agrees with plain trigonometry.
func TestLookupBetweenAnyTwoFrames(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	type place struct{ x, y, yaw float64 }
	inRoot, frames := []place{{}}, Frames{}
	for child := 1; child < 20; child++ {
		parent := random.IntN(child)
		x, y, yaw := random.NormFloat64(), random.NormFloat64(), random.NormFloat64()
		pose := Planar(x, y, yaw)
		pose.Frame = strconv.Itoa(parent)
		frames[strconv.Itoa(child)] = Link{Pose: pose}
		p := inRoot[parent]
		sin, cos := math.Sincos(p.yaw)
		inRoot = append(inRoot, place{p.x + x*cos - y*sin, p.y + x*sin + y*cos, p.yaw + yaw})
	}
	for i, a := range inRoot {
		for j, b := range inRoot {
			got, _, found := frames.Lookup(strconv.Itoa(i), strconv.Itoa(j))
			sin, cos := math.Sincos(-a.yaw)
			x, y := (b.x-a.x)*cos-(b.y-a.y)*sin, (b.x-a.x)*sin+(b.y-a.y)*cos
			off := math.Hypot(got.Position.X-x, got.Position.Y-y) + math.Abs(math.Remainder(got.Yaw()-b.yaw+a.yaw, 2*math.Pi))
			if !found || off > 1e-9 {
				t.Fatalf("%d in %d is off by %g", j, i, off)
			}
		}
	}
}

func TestOnlyTheTransformsOnTheWayCountForTheAge(t *testing.T) {
	in := func(parent string, received time.Duration) Link {
		return Link{Pose: Pose{Frame: parent, Orientation: noRotation}, Received: received}
	}
	frames := Frames{"odom": in("map", 1), "base": in("odom", 5), "laser": in("base", Timeless), "a": in("b", 1), "b": in("a", 1)}
	for pair, want := range map[[2]string]time.Duration{{"map", "laser"}: 1, {"laser", "/odom"}: 5, {"base", "laser"}: Timeless} {
		if _, got, found := frames.Lookup(pair[0], pair[1]); !found || got != want {
			t.Errorf("%v was received at %v, want %v", pair, got, want)
		}
	}
	if _, _, found := frames.Lookup("map", "a"); found {
		t.Error("found a way into a loop")
	}
}
