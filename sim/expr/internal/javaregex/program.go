package javaregex

type opcode uint8

const (
	opAccept        opcode = iota
	opSet                  // consume one rune of the node's set
	opFork                 // continue, and on failure resume at target
	opJump                 // continue at target
	opOpenGroup            // store the position in register
	opCloseGroup           // capture from the position in register
	opEnterLoop            // reset register, the count, and register+1, the start of the iteration
	opTestLoop             // choose between another iteration and target
	opIterate              // update the loop's registers
	opAssert               // test the node's assertion
	opBackreference        // consume the text of the node's group
	opSubprogram           // run the following instructions up to their opAccept, then continue at target
)

type instruction struct {
	opcode           opcode
	node             *node
	target, register int
	wordSet          runeSet // for a word boundary
}

// program is the input of the backtracking matcher. Its first captureCount registers are the bounds of the groups.
type program struct {
	instructions                []instruction
	captureCount, registerCount int
}

func compileProgram(root *node, groupCount int) *program {
	p := &program{captureCount: 2 * (groupCount + 1), registerCount: 2 * (groupCount + 1)}
	p.compileNode(root)
	p.addInstruction(instruction{opcode: opAccept})
	return p
}

func (p *program) addInstruction(in instruction) (index int) {
	p.instructions = append(p.instructions, in)
	return len(p.instructions) - 1
}

// patchTarget makes the instruction at index refer to the next one that is added.
func (p *program) patchTarget(index int) { p.instructions[index].target = len(p.instructions) }

func (p *program) compileNode(n *node) {
	register := p.registerCount
	switch n.kind {
	case setNode:
		p.addInstruction(instruction{opcode: opSet, node: n})
	case assertionNode:
		in := instruction{opcode: opAssert, node: n}
		if n.assertion == wordBoundary || n.assertion == nonWordBoundary {
			in.wordSet = n.flags.getWordSet()
		}
		p.addInstruction(in)
	case backreferenceNode:
		p.addInstruction(instruction{opcode: opBackreference, node: n})
	case sequenceNode:
		for _, child := range n.children {
			p.compileNode(child)
		}
	case alternationNode:
		p.compileAlternation(n.children)
	case captureNode:
		p.registerCount++
		p.addInstruction(instruction{opcode: opOpenGroup, register: register})
		p.compileNode(n.children[0])
		p.addInstruction(instruction{opcode: opCloseGroup, node: n, register: register})
	case repeatNode:
		p.registerCount += 2
		p.addInstruction(instruction{opcode: opEnterLoop, register: register})
		test := p.addInstruction(instruction{opcode: opTestLoop, node: n, register: register})
		p.addInstruction(instruction{opcode: opIterate, register: register})
		p.compileNode(n.children[0])
		p.addInstruction(instruction{opcode: opJump, target: test})
		p.patchTarget(test)
	default:
		call := p.addInstruction(instruction{opcode: opSubprogram, node: n})
		p.compileNode(n.children[0])
		p.addInstruction(instruction{opcode: opAccept})
		p.patchTarget(call)
	}
}

func (p *program) compileAlternation(branches []*node) {
	var exits []int
	for _, branch := range branches[:len(branches)-1] {
		fork := p.addInstruction(instruction{opcode: opFork})
		p.compileNode(branch)
		exits = append(exits, p.addInstruction(instruction{opcode: opJump}))
		p.patchTarget(fork)
	}
	p.compileNode(branches[len(branches)-1])
	for _, exit := range exits {
		p.patchTarget(exit)
	}
}
