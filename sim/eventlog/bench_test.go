package eventlog

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func BenchmarkSends(b *testing.B) {
	const header = "time,sensorId,temperature\n"
	formats := []struct{ name, header, row string }{
		{"csv", header, "%[1]d,%[3]d,%.1[4]f\n"},
		{"csv.gz", header, "%[1]d,%[3]d,%.1[4]f\n"},
		{"dates", header, "%[2]s,sensor-%[3]d,%.2[4]f\n"},
		{"quoted", header, `"%[1]d","%[3]d","%.1[4]f"` + "\r\n"},
		{"long-decimals", header, "%[1]d,%[3]d,%[4]v\n"},
		{"jsonl", "", `{"time":%[1]d,"sensorId":"%[3]d","temperature":%.1[4]f}` + "\n"},
	}
	for _, format := range formats {
		for _, rows := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprintf("%s/%d", format.name, rows), func(b *testing.B) {
				random := rand.New(rand.NewPCG(1, 0))
				var log strings.Builder
				for i := range rows {
					at := time.UnixMilli(1767344410000 + int64(i)).UTC()
					fmt.Fprintf(&log, format.row, at.UnixMilli(), at.Format(time.RFC3339Nano), 1000+random.IntN(1000), 40*random.Float64())
				}
				content := format.header + log.String()
				if strings.HasSuffix(format.name, ".gz") {
					content = compressGzip(content)
				}
				in := Input{Stream: newStream("S", "sensorId string", "temperature double"), Path: writeTempFile(b, "log", content)}
				b.ReportAllocs()
				for b.Loop() {
					for _, err := range IterateSends([]Input{in}) {
						if err != nil {
							b.Fatal(err)
						}
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
			})
		}
	}
}
