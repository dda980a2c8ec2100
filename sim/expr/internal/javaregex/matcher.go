package javaregex

import (
	"slices"
	"unicode/utf8"
)

// MaxSteps limits the instructions that the backtracking matcher executes for one input.
const MaxSteps = 20_000_000

// anyEnd accepts a match that ends at any position.
const anyEnd = -1

// matcher runs a program on one input.
type matcher struct {
	*program
	input          string
	registers      []int32
	stack          []stackEntry
	previousEnd    int
	remainingSteps int
	err            error
}

// stackEntry is an alternative (an instruction index and a position), or, if index is negative,
// the value to restore in the register ^index.
type stackEntry struct{ index, value int32 }

func newMatcher(p *program, input string) *matcher {
	return &matcher{program: p, input: input, registers: slices.Repeat([]int32{-1}, p.registerCount), remainingSteps: MaxSteps}
}

// takeMatch returns the bounds of the match and of its groups, and prepares the next search.
func (m *matcher) takeMatch(start, end int) []int {
	bounds := make([]int, m.captureCount)
	for i := range bounds {
		bounds[i], m.registers[i] = int(m.registers[i]), -1
	}
	bounds[0], bounds[1], m.previousEnd = start, end, end
	m.remainingSteps -= len(bounds)
	return bounds
}

func (m *matcher) setRegister(register, value int) {
	m.stack = append(m.stack, stackEntry{^int32(register), m.registers[register]})
	m.registers[register] = int32(value)
}

func (m *matcher) pushAlternative(index, position int) {
	m.stack = append(m.stack, stackEntry{int32(index), int32(position)})
}

// runProgram executes from the instruction at index until an opAccept at requiredEnd.
// On success it discards its alternatives, and, as in Java, its captures are not undone later.
func (m *matcher) runProgram(index, position, requiredEnd int) (end int, ok bool) {
	stackBase := len(m.stack)
	for m.remainingSteps--; m.remainingSteps >= 0; m.remainingSteps-- {
		if m.instructions[index].opcode == opAccept && (requiredEnd == anyEnd || position == requiredEnd) {
			m.stack = m.stack[:stackBase]
			return position, true
		}
		for index, position, ok = m.executeInstruction(index, position); !ok; {
			if len(m.stack) <= stackBase {
				return 0, false
			}
			entry := m.stack[len(m.stack)-1]
			m.stack = m.stack[:len(m.stack)-1]
			if ok = entry.index >= 0; ok {
				index, position = int(entry.index), int(entry.value)
			} else {
				m.registers[^entry.index] = entry.value
			}
		}
	}
	m.stack, m.err = nil, ErrStepLimit
	return 0, false
}

func (m *matcher) executeInstruction(index, position int) (nextIndex, nextPosition int, ok bool) {
	switch in := &m.instructions[index]; in.opcode {
	case opAccept:
		return 0, 0, false
	case opSet:
		r, size := utf8.DecodeRuneInString(m.input[position:])
		return index + 1, position + size, size > 0 && in.node.set.containsRune(r)
	case opFork:
		m.pushAlternative(in.target, position)
	case opJump:
		return in.target, position, true
	case opOpenGroup:
		m.setRegister(in.register, position)
	case opCloseGroup:
		m.setRegister(2*in.node.group, int(m.registers[in.register]))
		m.setRegister(2*in.node.group+1, position)
	case opEnterLoop:
		m.setRegister(in.register, 0)
		m.setRegister(in.register+1, -1)
	case opTestLoop:
		return m.chooseLoopBranch(index, position), position, true
	case opIterate:
		m.setRegister(in.register, int(m.registers[in.register])+1)
		m.setRegister(in.register+1, position)
	case opAssert:
		return index + 1, position, m.testAssertion(in, position)
	case opBackreference:
		position, ok = m.matchBackreference(in.node, position)
		return index + 1, position, ok
	case opSubprogram:
		position, ok = m.runSubprogram(in.node, index+1, position)
		return in.target, position, ok
	}
	return index + 1, position, true
}

// chooseLoopBranch returns the index of the next instruction. An empty iteration ends the loop.
func (m *matcher) chooseLoopBranch(index, position int) int {
	in := &m.instructions[index]
	switch count := int(m.registers[in.register]); {
	case count == in.node.maxCount || int(m.registers[in.register+1]) == position:
		return in.target
	case count < in.node.minCount:
	case in.node.isLazy:
		m.pushAlternative(index+1, position)
		return in.target
	default:
		m.pushAlternative(in.target, position)
	}
	return index + 1
}

func (m *matcher) matchBackreference(n *node, position int) (end int, ok bool) {
	if 2*n.group >= m.captureCount || m.registers[2*n.group] < 0 {
		return 0, false
	}
	for _, expected := range m.input[m.registers[2*n.group]:m.registers[2*n.group+1]] {
		r, size := utf8.DecodeRuneInString(m.input[position:])
		if size == 0 || n.flags.foldRune(r) != n.flags.foldRune(expected) {
			return 0, false
		}
		position += size
		m.remainingSteps--
	}
	return position, true
}

// runSubprogram runs the body of an atomic group or a lookaround, which starts at index.
func (m *matcher) runSubprogram(n *node, index, position int) (end int, ok bool) {
	switch n.kind {
	case atomicNode:
		return m.runProgram(index, position, anyEnd)
	case lookaheadNode:
		_, ok = m.runProgram(index, position, anyEnd)
	default:
		body := n.children[0]
		for start, length := position, 0; !ok && length <= body.maxLength && m.err == nil; length++ {
			if m.remainingSteps--; length >= body.minLength {
				_, ok = m.runProgram(index, start, position)
			}
			if start == 0 {
				break
			}
			_, size := utf8.DecodeLastRuneInString(m.input[:start])
			start -= size
		}
	}
	return position, ok != n.isNegated
}
