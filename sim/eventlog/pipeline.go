package eventlog

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"

	"github.com/windowsim/windowsim/sim/source"
)

// maxDecoders is enough to saturate the single simulation goroutine.
const maxDecoders = 6

// pipeline passes a log's blocks from the splitter through the decoders to the caller, and recycles them.
type pipeline struct {
	*Reader
	ctx context.Context
	// free and ordered have capacity for every block, so that a send never blocks.
	free, ordered chan *block
	decoderCount  int

	// The caller owns the remaining fields, once the producer has set validator.conventions and isPipe.
	validator blockValidator
	isPipe    bool
	borrowed  *block
	bytesRead int64
}

func (r *Reader) startPipeline(ctx context.Context, in *Input) *pipeline {
	decoderCount := min(runtime.GOMAXPROCS(0), maxDecoders)
	blockCount := 2*decoderCount + 4
	p := &pipeline{
		Reader: r, ctx: ctx, decoderCount: decoderCount, validator: blockValidator{in: in, maxRecordSize: r.maxRecordSize},
		free: make(chan *block, blockCount), ordered: make(chan *block, blockCount+1),
	}
	p.allocateBlocks()
	go func() {
		last := &block{err: p.produceBlocks(in), decoded: make(chan struct{})}
		close(last.decoded)
		p.ordered <- last
	}()
	return p
}

// produceBlocks splits the log into blocks. It returns io.EOF on success.
func (p *pipeline) produceBlocks(in *Input) error {
	if err := cmp.Or(CheckTimeUnit(in.TimeUnit), CheckDateOrder(in.DateOrder), CheckDecimalSeparator(in.DecimalSeparator), CheckEscape(in.Escape)); err != nil {
		return source.Errorf(in.Pos, "%v", err)
	}
	f, err := p.openLog(in)
	if err != nil {
		return err
	}
	defer f.Close()
	c := &blockSplitter{isPipe: f.isPipe, blockSize: p.blockSize, maxRecordSize: p.maxRecordSize, rest: textBlock{name: in.getDisplayName()}}
	c.reader, c.readErr = f.openText()
	layout, err := findLayout(c, in)
	if err != nil {
		return err
	}
	p.validator.conventions, p.isPipe = conventionChecker{layout: layout, evidence: in.getOptionEvidence()}, f.isPipe
	work := make(chan *block, cap(p.free))
	defer close(work)
	for range p.decoderCount {
		go decodeBlocks(work, layout)
	}
	for {
		b, err := p.receiveBlock(p.free)
		if err != nil {
			return err
		}
		if b.textBlock, err = c.readBlock(b.data); err != nil {
			return err
		}
		b.bytesRead = f.bytesRead
		isOversized := len(b.data) > 8*p.blockSize
		work <- b
		p.ordered <- b
		if isOversized {
			p.reallocateBlocks()
		}
	}
}

// reallocateBlocks waits until all blocks are free and replaces them, so that only one very long record is in memory at a time.
func (p *pipeline) reallocateBlocks() {
	for range cap(p.free) {
		if _, err := p.receiveBlock(p.free); err != nil {
			return
		}
	}
	p.allocateBlocks()
}

func (p *pipeline) allocateBlocks() {
	for range cap(p.free) {
		p.free <- &block{decoded: make(chan struct{}, 1)}
	}
}

func decodeBlocks(work <-chan *block, l *layout) {
	d := newDecoder(l)
	for b := range work {
		d.decodeBlock(b)
		b.decoded <- struct{}{}
	}
}

func (p *pipeline) receiveBlock(blocks <-chan *block) (*block, error) {
	select {
	case b := <-blocks:
		return b, p.ctx.Err()
	case <-p.ctx.Done():
		return nil, p.ctx.Err()
	}
}

// fetchBatch is a [fetchFunc].
func (p *pipeline) fetchBatch() (batch, error) {
	for {
		if p.borrowed != nil {
			if errors.Is(p.borrowed.err, io.EOF) {
				return batch{}, p.validator.finishLog(p.Remark)
			}
			if p.borrowed.err != nil {
				return batch{}, p.borrowed.err
			}
			p.free <- p.borrowed
		}
		if err := p.acquireBlock(); err != nil {
			return batch{}, err
		}
		if len(p.borrowed.times) > 0 {
			return p.borrowed.batch, nil
		}
	}
}

// verifyAssumptions reads and discards rows while the rest of the log can invalidate the preceding ones.
// A pipe may never end, so it is read only while an assumption is unconfirmed.
func (p *pipeline) verifyAssumptions() error {
	for p.validator.checkConfirmed() != nil || !p.isPipe && p.validator.conventions.hasAssumption() {
		if rows, err := p.fetchBatch(); len(rows.times) == 0 {
			return err
		}
	}
	return nil
}

func (p *pipeline) acquireBlock() (err error) {
	if p.Idle != nil && len(p.ordered) == 0 {
		p.Idle()
	}
	if p.borrowed, err = p.receiveBlock(p.ordered); err != nil {
		return err
	}
	<-p.borrowed.decoded
	p.validator.validateBlock(p.borrowed)
	if p.Progress != nil && p.borrowed.bytesRead > p.bytesRead {
		p.Progress(p.borrowed.bytesRead - p.bytesRead)
		p.bytesRead = p.borrowed.bytesRead
	}
	return nil
}
