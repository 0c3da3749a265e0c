import * as Chunk from "effect/Chunk"
import * as Sink from "effect/Sink"

/** Folds a stream whatever the size of its chunks. `Stream.runFold` recurses over each, and overflows the stack on thousands. */
export const folding = <S, A>(start: S, add: (sofar: S, item: A) => S): Sink.Sink<S, A> =>
  Sink.foldLeftChunks(start, (sofar, chunk: Chunk.Chunk<A>) => Chunk.reduce(chunk, sofar, add))
