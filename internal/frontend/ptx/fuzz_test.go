package ptx_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gridemu/gridemu/internal/frontend/ptx"
	"github.com/gridemu/gridemu/internal/frontend/ptx/pointer"
	"github.com/gridemu/gridemu/internal/ir"
)

// firstRefusal translates every entry of a module. Only a fault in gridemu fails the test.
func firstRefusal(t *testing.T, text string, mode pointer.Mode) (err error) {
	t.Helper()
	defer func() {
		if strings.Contains(fmt.Sprint(err), "a bug in gridemu") {
			t.Fatalf("%.3000v", err)
		}
	}()
	m, err := ptx.Parse("k.ptx", text)
	if err != nil {
		return err
	}
	for _, symbol := range m.Entries() {
		s, err := m.Signature(symbol)
		if err != nil {
			return err
		}
		k, err := m.Translate(s, ptx.Options{Mode: mode, Shown: mode == pointer.Checked, SharedBytes: 64})
		if err != nil {
			return err
		}
		if err := ir.Verify(k); err != nil {
			t.Fatalf("the IR is wrong: %.3000v", err)
		}
	}
	return nil
}

// seedBuilds returns the two builds of a small kernel.
func seedBuilds(t testing.TB) (builds []string) {
	for _, name := range []string{"checking.ptx", "result.ptx"} {
		text, err := os.ReadFile("debug/testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		builds = append(builds, string(text))
	}
	return builds
}

// seedCode has an instruction or two of each family.
var seedCode = strings.Split(`add.cc.u32 %r1, %r0, 1; addc.u32 %r1, %r1, %r0; madc.hi.u32 %r1, %r0, %r1, 2;
mad.wide.s32 %d1, %r0, %r0, %d0; cvt.u32.u64 %r1, %d1; div.s32 %r1, %r1, 3;
mul24.lo.s32 %r1, %r0, 3; sad.u32 %r1, %r1, %r0, 1; dp4a.s32.u32 %r1, %r1, %r0, 0;
lop3.b32 %r1, %r0, %r0, 1, 0x96; shf.l.wrap.b32 %r1, %r1, %r0, 3; prmt.b32 %r1, %r1, %r0, 0x3210;
bfe.s32 %r1, %r0, 1, 4; bfi.b32 %r1, %r1, %r0, 2, 3; bfind.shiftamt.u32 %r1, %r1; popc.b64 %r1, %d0;
ld.u64 %d1, [%d0]; L: ld.u32 %r1, [%d1]; add.u32 %r2, %r1, 1; @%p0 bra L; st.u32 [%d0], %r2;
fns.b32 %r1, %r0, 0, 1; bmsk.clamp.b32 %r1, %r1, 3; szext.wrap.s32 %r1, %r1, 4; brev.b32 %r1, %r1;
mul.f32 %r2, %r0, 0f40000000; neg.f32 %r3, %r2; add.f32 %r1, %r3, 1.5;
fma.rz.ftz.sat.f32 %r1, %r0, %r0, %r0; ex2.approx.f32 %r1, %r1; sqrt.rn.f64 %d1, 2.0;
add.f16x2 %r1, %r0, %r0; mov.b32 {%h0, %h1}, %r1; max.NaN.bf16 %h0, %h0, %h1; mov.b32 %r1, {%h0, 1};
cvt.rn.f16x2.f32 %r1, %r0, %r0; cvt.rzi.sat.s8.f32 %r1, %r1; cvt.rp.f32.s64 %r1, %d0;
setp.ltu.and.f32 %p1|%p2, %r0, 0f00000000, !%p0; selp.b32 %r1, 1, %r0, %p2; set.eq.u32.s32 %r1, %r1, 0;
testp.finite.f32 %p1, %r0; slct.u32.s32 %r1, %r0, 1, %r0; @!%p1 copysign.f32 %r1, %r1, %r0;
ld.global.nc.v2.u32 {%r1, _}, [%d0+8]; st.volatile.v2.u16 [%d0], {%h0, 1}; isspacep.shared %p1, %d0;
atom.acq_rel.cta.cas.b32 %r1, [%d0], 0, 1; red.global.add.noftz.f16 [%d0], %h0; fence.sc.gpu;
.shared .align 16 .b8 s[32]; cp.async.ca.shared.global [s+16], [%d0], 16, %r0; cp.async.commit_group; cp.async.wait_group 0;
.local .b32 a[4]; mov.u64 %d1, a; mad.wide.u32 %d1, %r0, 4, %d1; st.local.u32 [%d1], 1; ld.local.u16 %r1, [a+2];
bar.sync 0; bar.red.popc.u32 %r1, 0, %p0; barrier.sync.aligned 1; bar.warp.sync -1;
shfl.sync.bfly.b32 %r1|%p1, %r0, 1, 31, -1; vote.sync.ballot.b32 %r1, %p1, -1; activemask.b32 %r2;
match.all.sync.b32 %r1|%p1, %r0, -1; redux.sync.min.s32 %r1, %r1, -1; elect.sync %r2|%p1, -1;
vadd4.u32.u32.u32.sat %r1, %r0, %r0, %r0; mov.u32 %r2, %lanemask_lt; mov.u64 %d1, %clock64;
T: .branchtargets A, B; brx.idx %r0, T; A: add.u32 %r1, %r1, 1; @%p0 bra A; B: @%p0 exit;`, "\n")

// FuzzTranslate wants a kernel or a refusal from any text.
func FuzzTranslate(f *testing.F) {
	for i, text := range seedBuilds(f) {
		f.Add(text, uint8(i+1))
	}
	for i, code := range seedCode {
		f.Add(entryWith("", code+" st.u32 [%d0], %r1;"), uint8(i))
	}
	f.Fuzz(func(t *testing.T, text string, mode uint8) {
		if err := firstRefusal(t, text, pointer.Mode(mode%3)); err != nil && err.Error() == "" {
			t.Error("the refusal is empty")
		}
	})
}
