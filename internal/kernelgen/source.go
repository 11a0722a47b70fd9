package main

import (
	"go/constant"
	"go/types"
	"log"
	"os"
	"strings"

	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"golang.org/x/tools/go/packages"
)

// source is a package of the main module, unexported names included.
type source struct{ *types.Package }

var (
	sources = loadSources("./envs/pipers", "./envs/pipers/compact", "./envs/pipers/entities", "./agents/pipers", "./internal/diffusion",
		"./envs/chemotaxis", "./envs/chemotaxis/internal/scale", "./agents/chemotaxis", "./envs/rescue/fire", "./envs/rescue/city", "./envs/rescue/graph", "./internal/keysort", "./internal/simd")
	rules      = sources["hamelin/envs/pipers"]
	compact    = sources["hamelin/envs/pipers/compact"]
	entities   = sources["hamelin/envs/pipers/entities"]
	expert     = sources["hamelin/agents/pipers"]
	diffusion  = sources["hamelin/internal/diffusion"]
	chemotaxis = sources["hamelin/envs/chemotaxis"]
	scale      = sources["hamelin/envs/chemotaxis/internal/scale"]
	graph      = sources["hamelin/envs/rescue/graph"]
	keysort    = sources["hamelin/internal/keysort"]
	fire       = sources["hamelin/envs/rescue/fire"]
)

func loadSources(folders ...string) map[string]source {
	loaded := must(packages.Load(&packages.Config{Dir: root, Env: append(os.Environ(), "GOARCH=amd64"),
		Mode: packages.NeedName | packages.NeedTypes | packages.NeedImports | packages.NeedDeps}, folders...))
	if packages.PrintErrors(loaded) > 0 {
		os.Exit(1)
	}
	byPath := map[string]source{}
	for _, p := range loaded {
		byPath[p.PkgPath] = source{p.Types}
	}
	return byPath
}

func (s source) lookup(name string) types.Object {
	object := s.Scope().Lookup(name)
	if object == nil {
		log.Fatalf("%s has no %s", s.Path(), name)
	}
	return object
}

func (s source) float(name string) float64 {
	value, _ := constant.Float64Val(s.lookup(name).(*types.Const).Val())
	return value
}

func (s source) int(name string) int {
	value, _ := constant.Int64Val(s.lookup(name).(*types.Const).Val())
	return int(value)
}

// parameters are those of the kernel being written.
var parameters *types.Tuple

// implement writes the body of a function that the package declares.
func (s source) implement(name string, body func()) {
	signature := s.lookup(name).Type().(*types.Signature)
	parameters = signature.Params()
	kernel(name, gotypes.NewSignature(s.Package, signature), body)
}

func address(c gotypes.Component) operand.Mem { return must(c.Resolve()).Addr }

// These address a kernel's argument, the length of a slice argument, and a result.
func argument(name string) operand.Mem { return address(asm.Param(name)) }
func length(name string) operand.Mem   { return address(asm.Param(name).Len()) }
func result(name string) operand.Mem   { return address(asm.Return(name)) }

// A pointer is a register that holds the address of a Go value.
type pointer struct {
	reg.GPVirtual
	elem types.Type
}

// loadPointer loads a pointer, or the start of a slice.
func loadPointer(from operand.Op, t types.Type) pointer {
	return pointer{load64(from), t.Underlying().(interface{ Elem() types.Type }).Elem()}
}

// pointerArgument loads an argument that is a pointer or a slice.
func pointerArgument(name string) pointer {
	c := asm.Param(name)
	for v := range parameters.Variables() {
		if v.Name() != name {
			continue
		}
		if _, isSlice := v.Type().Underlying().(*types.Slice); isSlice {
			c = c.Base()
		}
		return loadPointer(address(c), v.Type())
	}
	panic("no argument " + name)
}

// field finds a field by a path such as "near.closest".
func (p pointer) field(path string) (operand.Mem, types.Type) {
	at, t := p.offset(0), p.elem
	for name := range strings.SplitSeq(path, ".") {
		var fields []*types.Var
		index := -1
		for f := range t.Underlying().(*types.Struct).Fields() {
			if f.Name() == name {
				index = len(fields)
			}
			fields = append(fields, f)
		}
		if index < 0 {
			log.Fatalf("%s has no field %s", t, name)
		}
		at, t = at.Offset(int(gotypes.Sizes.Offsetsof(fields)[index])), fields[index].Type()
	}
	return at, t
}

// at addresses a field.
func (p pointer) at(path string) operand.Mem {
	at, _ := p.field(path)
	return at
}

// follow loads a field that is a pointer or a slice.
func (p pointer) follow(path string) pointer { return loadPointer(p.field(path)) }

// element returns a pointer to an element of an array.
func (p pointer) element(i int) pointer {
	e := pointer{elem: p.elem.Underlying().(*types.Array).Elem()}
	e.GPVirtual = lea(p.offset(i * e.size()))
	return e
}

// into returns a pointer to a field.
func (p pointer) into(path string) pointer {
	at, t := p.field(path)
	return pointer{lea(at), t}
}

// length addresses the length of a field that is a slice.
func (p pointer) length(path string) operand.Mem { return p.at(path).Offset(8) }

func (p pointer) offset(bytes int) operand.Mem { return operand.Mem{Base: p.GPVirtual, Disp: bytes} }
func (p pointer) size() int                    { return int(gotypes.Sizes.Sizeof(p.elem)) }
func (p pointer) advance(elements int)         { asm.ADDQ(imm(elements*p.size()), p) }
func (p pointer) clone() pointer               { return pointer{load64(p), p.elem} }

// index addresses an element of up to eight bytes.
func (p pointer) index(i reg.Register) operand.Mem { return p.offset(0).Idx(i, uint8(p.size())) }
