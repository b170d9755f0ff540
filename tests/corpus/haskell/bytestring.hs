import qualified Data.ByteString.Char8 as B
import Data.Maybe (mapMaybe)

main :: IO ()
main = B.getContents >>= print . sum . tail . map fst . mapMaybe B.readInt . B.words
