import unittest
from soma.core import total
class T(unittest.TestCase):
    def test(self): self.assertEqual(total("1 2"), 3)
if __name__ == "__main__": unittest.main()
