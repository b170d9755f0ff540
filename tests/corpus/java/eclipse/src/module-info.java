module aula {
}
