module Soma where
import Control.Concurrent
-- somatório
main :: IO ()
main = do
  s <- getContents
  m <- newEmptyMVar
  _ <- forkIO (putMVar m $! sum (map read (tail (words s)) :: [Integer]))
  takeMVar m >>= print
