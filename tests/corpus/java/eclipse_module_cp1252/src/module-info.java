module Soma {
}
