package main

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// referencesSection names the custom section from which edge/worker/snapshot.ts restores the program's JavaScript values.
const referencesSection = "references"

// snapshot runs a GOOS=js program until it first waits, and makes its memory and globals then the module's initial ones.
// A new instance so skips the start of Go and of every package, whose code would have to be compiled too.
func snapshot(header []byte, sections []section) ([]section, error) {
	ctx := context.Background()
	runtime := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter())
	defer runtime.Close(ctx)
	js := new(references)
	instance, err := startProgram(ctx, runtime, joinSections(header, sections), js)
	if err != nil {
		return nil, fmt.Errorf("the program can't be started for its snapshot: %w", err)
	}
	memory, _ := instance.Memory().Read(0, instance.Memory().Size())
	for i, s := range sections {
		switch s.id {
		case memorySection:
			sections[i].body = memoryOf(uint64(len(memory)) / pageBytes)
		case globalSection:
			sections[i].body = globalsOf(instance.(experimental.InternalModule))
		case dataSection:
			sections[i].body = segmentsOf(memory)
		}
	}
	listed, err := json.Marshal(js)
	custom := slices.Concat([]byte{byte(len(referencesSection))}, []byte(referencesSection), listed)
	return append(sections, section{customSection, custom}), err
}

// importedFunction gets the stack of a call to one of wasm_exec.js's functions, and all of memory.
type importedFunction func(stack, memory []byte)

func startProgram(ctx context.Context, runtime wazero.Runtime, module []byte, js *references) (api.Module, error) {
	compiled, err := runtime.CompileModule(ctx, module)
	if err != nil {
		return nil, err
	}
	allowed := map[string]importedFunction{
		"runtime.resetMemoryDataView": func(_, _ []byte) {},
		"runtime.nanotime1":           func(stack, _ []byte) { order.PutUint64(stack[8:], uint64(time.Now().UnixNano())) },
		"runtime.getRandomData":       func(stack, memory []byte) { _, _ = rand.Read(sliceAt(stack[8:], memory)) },
		"syscall/js.valueGet":         js.get,
		"syscall/js.valueSet":         js.set,
		"syscall/js.valueCall":        js.call,
	}
	hosts := map[string]wazero.HostModuleBuilder{}
	for _, imported := range compiled.ImportedFunctions() {
		host, name, _ := imported.Import()
		if hosts[host] == nil {
			hosts[host] = runtime.NewHostModuleBuilder(host)
		}
		call := func(_ context.Context, caller api.Module, params []uint64) {
			if allowed[name] == nil {
				panic(fmt.Errorf("it calls %s, which a snapshot can't keep", name))
			}
			memory, _ := caller.Memory().Read(0, caller.Memory().Size())
			allowed[name](memory[uint32(params[0]):], memory)
		}
		hosts[host].NewFunctionBuilder().WithGoModuleFunction(api.GoModuleFunc(call), imported.ParamTypes(), nil).Export(name)
	}
	for _, host := range hosts {
		if _, err := host.Instantiate(ctx); err != nil {
			return nil, err
		}
	}
	instance, err := runtime.InstantiateModule(ctx, compiled, wazero.NewModuleConfig())
	if err != nil {
		return nil, err
	}
	const noArguments = 4096 // an address of zeros, below Go's data
	_, err = instance.ExportedFunction("run").Call(ctx, 0, noArguments)
	return instance, err
}

// sliceAt returns the bytes of the Go string or slice whose header starts at.
func sliceAt(at, memory []byte) []byte { return memory[order.Uint64(at):][:order.Uint64(at[8:])] }

func globalsOf(instance experimental.InternalModule) []byte {
	const mutable = 1
	body := []byte{byte(instance.NumGlobal())}
	for i := range instance.NumGlobal() {
		global := instance.Global(i)
		opcode, value := byte(opI64Const), int64(global.Get())
		if global.Type() == api.ValueTypeI32 {
			opcode, value = opI32Const, int64(int32(value))
		}
		body = append(appendSigned(append(body, global.Type(), mutable, opcode), value), opEnd)
	}
	return body
}

// memoryOf declares the one memory, with the maximum that the linker can't give it.
func memoryOf(pages uint64) []byte {
	const hasMaximum = 1
	return binary.AppendUvarint(binary.AppendUvarint([]byte{1, hasMaximum}, pages), *maxMemory<<20/pageBytes)
}
